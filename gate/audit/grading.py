"""Hand out an audit's findings in order, and store their grades.

A grader holds one finding at a time, so that nobody else is given it. A finding that can be shown
cannot be skipped, so the graded ones are always a prefix of the draw: a fair sample.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from gate.audit.models import Audit, AuditItem, Grade, GradeValue
from pilots.lib.errors import Aborted, UsageError
from pilots.lib.names import fold

HOLD = timedelta(minutes=10)
"""After this, a finding that someone left open may go to another grader."""


class GradingProgress(NamedTuple):
    total: int = 0
    done: int = 0
    """Graded by anyone, or gone."""
    own: int = 0
    second_opinions: int = 0
    """Those that only other people have graded."""
    latest: int | None = None
    """The position of the finding that this grader reached last."""

    @property
    def left(self) -> int:
        return self.total - self.done


def grader_key(name: str) -> str:
    """Normalise a grader's name, so that "Ann" and "ann" do not count as two graders."""
    return fold(name)[:200]


def progress_of(audits: Collection[Audit], grader: str) -> dict[Audit, GradingProgress]:
    items = AuditItem.objects.filter(stratum__audit__in=audits)
    kinds = items.values_list("stratum__audit", "gone", _graded(), _graded(grader))
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for audit, gone, graded, own in kinds:
        second = graded and not (own or gone)
        counts[audit].update(total=1, done=gone or graded, own=own, second_opinions=second)
    grades = Grade.objects.filter(item__stratum__audit__in=audits, grader=grader_key(grader))
    latest = dict(grades.order_by("pk").values_list("item__stratum__audit", "item__position"))
    return {
        audit: GradingProgress(
            **{key: int(count) for key, count in counts[audit.pk].items()},
            latest=latest.get(audit.pk),
        )
        for audit in audits
    }


@transaction.atomic
def take_next(
    audit: Audit, grader: str, *, second_opinion: bool = False, passing: AuditItem | None = None
) -> AuditItem | None:
    """Reserve and return the next finding for this grader, or None if there is none.

    `passing` is one that could not be shown. It is released, and offered again later.
    """
    _lock(audit)
    grader, now = grader_key(grader), timezone.now()
    free = Q(held_at=None) | Q(held_at__lt=now - HOLD) | Q(held_by=grader)
    wanted = (_graded() & ~_graded(grader)) if second_opinion else ~_graded()
    waiting = audit.items().filter(free, wanted, gone=False)
    if passing:
        item = waiting.filter(position__gt=passing.position).first() or waiting.first()
    else:
        item = waiting.filter(held_by=grader).first() or waiting.first()
    _release(audit.items().filter(held_by=grader))
    if item:
        AuditItem.objects.filter(pk=item.pk).update(held_by=grader, held_at=now)
    return item


def open_to(audit: Audit, grader: str) -> QuerySet[AuditItem]:
    """The findings that this grader may see: the one that they hold, and those that they graded."""
    return audit.items().filter(Q(held_by=grader_key(grader)) | Q(_graded(grader)))


def graded_before(item: AuditItem, grader: str) -> AuditItem | None:
    """The finding before `item`, in the order in which this grader first graded them."""
    own = Grade.objects.filter(item__stratum__audit=item.stratum.audit, grader=grader_key(grader))
    if current := own.filter(item=item).first():
        own = own.filter(pk__lt=current.pk)
    earlier = own.select_related("item").order_by("pk").last()
    return earlier.item if earlier else None


@transaction.atomic
def grade_held(item: AuditItem, grader: str, grade: GradeValue) -> None:
    """Store a grade from the grading page, unless the finding has gone to someone else."""
    audit = item.stratum.audit
    _lock(audit)
    if not open_to(audit, grader).filter(pk=item.pk).exists():
        raise Aborted("that finding was left open and went to someone else, so it was not graded")
    store_grade(item, grader, grade)


def store_grade(item: AuditItem, grader: str, grade: GradeValue) -> Grade:
    """Store a grade, or replace this grader's earlier one."""
    grader = grader_key(grader)
    _release(AuditItem.objects.filter(pk=item.pk, held_by=grader))
    return Grade.objects.update_or_create(
        item=item, grader=grader, defaults={"grade": grade, "graded_at": timezone.now()}
    )[0]


def find_item(audit: Audit, repository: int, number: int, key: str) -> AuditItem:
    items = audit.items().filter(change__repository=repository, change__number=number, key=key)
    if (item := items.first()) is None:
        raise UsageError(
            f"finding {key!r} on pull request number {number} of repository {repository} "
            f"is not in the audit {audit.name!r}"
        )
    return item


def mark_gone(item: AuditItem) -> None:
    AuditItem.objects.filter(pk=item.pk).update(gone=True)


def _graded(grader: str | None = None) -> Exists:
    grades = Grade.objects.filter(item=OuterRef("pk"))
    return Exists(grades.filter(grader=grader_key(grader)) if grader else grades)


def _release(items: QuerySet[AuditItem]) -> None:
    items.update(held_by="", held_at=None)


def _lock(audit: Audit) -> None:
    """Lock the audit's row, or two graders could be given the same finding."""
    list(Audit.objects.select_for_update(no_key=True).filter(pk=audit.pk))
