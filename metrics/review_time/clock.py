"""Compute a pull request's review time from its timeline. Pure functions."""

from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from operator import attrgetter

from metrics.review_time.schedule import Schedule
from metrics.review_time.timing import StartBasis, TimedState, Timing
from pilots.github.history import History
from pilots.github.timeline import EventKind, TimelineEvent

NEVER = datetime.max.replace(tzinfo=UTC)
MINUTE = timedelta(minutes=1)

Span = tuple[datetime, datetime]


def time_review(
    pull: History,
    author_kind: str,
    agent_logins: Collection[str] = (),
    schedule: Schedule | None = None,
) -> Timing:
    """Time one pull request, in working time too if given a schedule. Logins are lower case."""

    def by_author(event: TimelineEvent) -> bool:
        return bool(event.reviewer and pull.author and event.reviewer.id == pull.author.id)

    def by_machine(event: TimelineEvent) -> bool:
        who = event.reviewer
        return bool(who and (who.is_bot or who.login.lower() in agent_logins))

    # Timestamps are whole seconds, so the sort must be stable to keep GitHub's order.
    timeline = sorted(pull.events, key=attrgetter("at"))
    events = [event for event in timeline if event.at <= (pull.merged_at or NEVER)]
    counted = [event for event in events if not by_author(event) and not by_machine(event)]
    approvals = [event for event in events if event.kind is EventKind.APPROVED]

    as_draft = _opened_as_draft(timeline, pull.is_draft)
    running = list(_running_spans(pull, events, as_draft))
    start, basis = _start(pull, counted, running, as_draft)
    approved_at, rounds = _first_approval(counted)

    def minutes(end: datetime | None, length: Callable[..., timedelta] | None) -> float | None:
        if end is None or length is None:
            return None
        spans = ((max(opens, start), min(closes, end)) for opens, closes in running)
        return sum((length(a, b) for a, b in spans if a < b), timedelta()) / MINUTE

    worked = schedule.worked if schedule else None
    return Timing(
        number=pull.number,
        author_kind=author_kind,
        opened_at=pull.created_at,
        state=_state(pull),
        start_basis=basis,
        minutes_to_first_approval=minutes(approved_at, _elapsed),
        minutes_to_merge=minutes(pull.merged_at, _elapsed),
        working_minutes_to_first_approval=minutes(approved_at, worked),
        working_minutes_to_merge=minutes(pull.merged_at, worked),
        review_rounds=rounds,
        self_approvals=sum(map(by_author, approvals)),
        bot_approvals=sum(by_machine(event) and not by_author(event) for event in approvals),
        approved_before_start=approved_at is not None and approved_at < start,
        never_ready=as_draft and not pull.merged_at and not _was_readied(timeline),
    )


def _opened_as_draft(timeline: Sequence[TimelineEvent], is_draft_now: bool) -> bool:
    """Infer it from the first draft or ready event, since GitHub does not record it."""
    changes = (
        event.kind for event in timeline if event.kind in (EventKind.DRAFTED, EventKind.READIED)
    )
    return next(changes, EventKind.READIED if is_draft_now else None) is EventKind.READIED


def _was_readied(timeline: Sequence[TimelineEvent]) -> bool:
    return any(event.kind is EventKind.READIED for event in timeline)


def _running_spans(pull: History, events: Sequence[TimelineEvent], draft: bool) -> Iterator[Span]:
    """Yield the spans in which the pull request was neither a draft nor closed."""
    toggles = [event for event in events if event.kind in (EventKind.CLOSED, EventKind.REOPENED)]
    ends_closed = bool(toggles) and toggles[-1].kind is EventKind.CLOSED
    if pull.merged_at and ends_closed:
        events = [event for event in events if event is not toggles[-1]]  # it came with the merge
    elif pull.closed_at and not pull.merged_at and not ends_closed:
        # Some closed pull requests have no `closed` event.
        events = sorted(
            [*events, TimelineEvent(EventKind.CLOSED, pull.closed_at)], key=attrgetter("at")
        )

    closed = False
    since = None if draft else pull.created_at
    for event in events:
        draft = {EventKind.DRAFTED: True, EventKind.READIED: False}.get(event.kind, draft)
        closed = {EventKind.CLOSED: True, EventKind.REOPENED: False}.get(event.kind, closed)
        if not (draft or closed):
            since = since or max(event.at, pull.created_at)
        elif since:
            yield since, event.at
            since = None
    if since:
        yield since, NEVER


def _start(
    pull: History, counted: Sequence[TimelineEvent], running: Sequence[Span], opened_as_draft: bool
) -> tuple[datetime, StartBasis]:
    def first(kind: EventKind) -> datetime | None:
        return next((event.at for event in counted if event.kind is kind), None)

    # A request made while the clock is paused takes effect when the pause ends, if it does.
    if requested := first(EventKind.REQUESTED):
        for opens, closes in running:
            if requested <= closes:
                return max(requested, opens), StartBasis.REVIEW_REQUESTED
    if opened_as_draft and (readied := first(EventKind.READIED)):
        return readied, StartBasis.READY_FOR_REVIEW
    return pull.created_at, StartBasis.OPENED


def _first_approval(counted: Sequence[TimelineEvent]) -> tuple[datetime | None, int]:
    """Return the first approval's time, and the number of commits reviewed up to it."""
    commits = set()
    for event in counted:
        if event.kind in (EventKind.REVIEWED, EventKind.APPROVED):
            commits.add(event.commit)
        if event.kind is EventKind.APPROVED:
            return event.at, len(commits)
    return None, len(commits)


def _elapsed(start: datetime, end: datetime) -> timedelta:
    return end - start


def _state(pull: History) -> TimedState:
    if pull.merged_at:
        return TimedState.MERGED
    if pull.closed_at:
        return TimedState.CLOSED
    return TimedState.DRAFT if pull.is_draft else TimedState.OPEN
