"""An audit's draw and its grades. No comment's text is stored."""

from django.db import models
from django.utils import timezone

from pilots.lib.database import Choice, one_of
from pilots.lib.errors import NotFound
from pilots.lib.names import NameKey
from pilots.lib.window import Window
from pilots.models import Bot, Change, Repository


class GradeValue(Choice):
    WORTH_FIXING = "worth_fixing", "Worth fixing"
    TRIVIAL = "trivial"
    WRONG = "wrong"
    UNSURE = "unsure"


class AuditQuerySet(models.QuerySet["Audit"]):
    def by_name(self, name: str) -> "Audit":
        if (audit := self.filter(name_key=name).first()) is None:
            raise NotFound(f"unknown audit {name[:100]!r}")
        return audit

    def of_team(self, team: int) -> "AuditQuerySet":
        strata = AuditStratum.objects.filter(repository__installation=team)
        return self.filter(pk__in=strata.values("audit"))

    def of_no_other_team(self, team: int) -> "AuditQuerySet":
        strata = AuditStratum.objects.exclude(repository__installation=team)
        return self.exclude(pk__in=strata.values("audit"))


class Audit(models.Model):
    """A random sample of findings for people to grade. Only a purge changes its draw."""

    name = models.CharField(max_length=200)
    name_key = NameKey("name")
    since = models.DateField()
    until = models.DateField("up to, not including")
    size = models.PositiveIntegerField(help_text="Findings for each bot.")
    incomplete = models.BooleanField(
        default=False, help_text="Collection was incomplete when it was drawn."
    )
    drawn_at = models.DateTimeField(default=timezone.now)
    closed = models.BooleanField(
        default=False, help_text="Graders are no longer offered it. Its grades still count."
    )

    objects = AuditQuerySet.as_manager()

    class Meta:
        ordering = ["-drawn_at", "-pk"]
        constraints = [models.UniqueConstraint(fields=["name_key"], name="audit_is_unique")]

    def __str__(self) -> str:
        return self.name

    @property
    def window(self) -> Window:
        return Window(self.since, self.until)

    def items(self) -> models.QuerySet["AuditItem"]:
        return AuditItem.objects.filter(stratum__audit=self).order_by("position", "pk")

    def team_ids(self) -> list[int]:
        return sorted(set(self.strata.values_list("repository__installation", flat=True)))


class AuditStratum(models.Model):
    """How many findings a bot had in one repository at the draw, either acted on or not.

    The draw pools the repositories. They are counted apart so that the audit survives a purge.
    """

    audit = models.ForeignKey(Audit, models.CASCADE, related_name="strata", db_index=False)
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+")
    bot = models.ForeignKey(Bot, models.CASCADE, related_name="+")
    acted_on = models.BooleanField()
    findings = models.PositiveIntegerField()

    class Meta:
        verbose_name_plural = "audit strata"
        constraints = [
            models.UniqueConstraint(
                fields=["audit", "repository", "bot", "acted_on"], name="audit_stratum_is_unique"
            )
        ]

    def __str__(self) -> str:
        return f"Stratum {self.pk}"


class AuditItem(models.Model):
    """A drawn finding. It names the finding by key, so its grades outlive a deleted comment."""

    stratum = models.ForeignKey(AuditStratum, models.CASCADE, related_name="items", db_index=False)
    change = models.ForeignKey(
        Change, models.CASCADE, related_name="+", verbose_name="pull request"
    )
    key = models.CharField(max_length=200)
    position = models.PositiveIntegerField(help_text="Its place in the order of grading.")
    gone = models.BooleanField(default=False, help_text="A grader found its comment deleted.")
    held_by = models.CharField(max_length=200, blank=True, help_text="Who is grading it now.")
    held_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["stratum", "change", "key"], name="audit_item_is_unique"
            )
        ]

    def __str__(self) -> str:
        return f"Item {self.position}"


class Grade(models.Model):
    """One person's judgement of one drawn finding."""

    item = models.ForeignKey(AuditItem, models.CASCADE, related_name="grades", db_index=False)
    grader = models.CharField(max_length=200, help_text="A name, which outlives the account.")
    grade = models.CharField(max_length=12, choices=GradeValue)
    graded_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "grader"], name="grade_is_unique"),
            one_of("grade", GradeValue),
        ]

    def __str__(self) -> str:
        return f"Grade {self.pk}"
