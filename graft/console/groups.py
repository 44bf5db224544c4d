"""The two built-in groups. Each `migrate` resets their permissions."""

from django.contrib.auth.models import Group, Permission

VIEWERS, COORDINATORS = "Viewers", "Coordinators"
DESCRIPTIONS = {
    VIEWERS: "Read and download every report and the data behind it.",
    COORDINATORS: "Also enrol teams, start jobs, keep lists and incidents, and save reports.",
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
    for name, permissions in ((VIEWERS, views), (COORDINATORS, views + changes)):
        Group.objects.get_or_create(name=name)[0].permissions.set(permissions)
