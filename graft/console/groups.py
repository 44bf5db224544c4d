"""The built-in groups. Each `migrate` resets their permissions."""

from django.contrib.auth.models import Group, Permission

VIEWERS, COORDINATORS, GRADERS = "Viewers", "Coordinators", "Graders"
DESCRIPTIONS = {
    VIEWERS: "Read and download every report and the data behind it.",
    COORDINATORS: "Also enrol teams, start jobs, keep lists and incidents, and save reports.",
    GRADERS: "Grade an audit’s findings, and see their code. Nothing else, and no results.",
}

VIEWED_APPS = ("gate", "metrics", "incidents", "replay", "pilots")
_EDIT = ("add", "change", "delete")
COORDINATOR_PERMISSIONS = {
    "pilot": _EDIT,
    "allowlist": _EDIT,
    "incident": _EDIT,
    "bot": _EDIT,
    "workinghours": _EDIT,
    "modelprice": _EDIT,
    "savedreport": ("add",),
    "savedcomparison": ("add",),
    "reviewtimerun": ("add", "delete"),
    "replayrun": ("delete",),
    "audit": ("add",),
    "grade": ("add",),
    "job": ("add",),
    "installation": ("change",),
}


def ensure_groups() -> None:
    ours = Permission.objects.filter(content_type__app_label__in=VIEWED_APPS)
    views = list(ours.filter(codename__startswith="view_"))
    codenames = [
        f"{verb}_{model}" for model, verbs in COORDINATOR_PERMISSIONS.items() for verb in verbs
    ]
    changes = list(ours.filter(codename__in=codenames))
    grading = list(ours.filter(codename="add_grade"))
    roles = {VIEWERS: views, COORDINATORS: views + changes, GRADERS: grading}
    for name, permissions in roles.items():
        Group.objects.get_or_create(name=name)[0].permissions.set(permissions)
