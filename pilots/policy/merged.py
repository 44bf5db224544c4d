"""Compute the policy's verdict on merged pull requests for which the bot reported none."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from pilots.github.auth import InstallationClient
from pilots.github.errors import readable
from pilots.github.merges import Blob, MergedWork, read_file_at, read_merges, read_work
from pilots.github.pulls import PullRef
from pilots.lib.errors import InvalidFile
from pilots.models import Card, Change, Installation, PolicyVerdict
from pilots.models.cards import CardStatus, PolicyOutcome
from pilots.models.changes import AuthorKind, by_counted_author
from pilots.policy.faults import policy_faults
from pilots.policy.schema import MAX_BYTES, POLICY_PATH, Policy, Risk, parse_policy
from pilots.policy.verdict import PullFacts, decide
from pilots.records.cards import VerdictRecord
from pilots.records.store import store_records
from pilots.sync.provenance import agents_named


def without_verdict(changes: QuerySet[Change]) -> QuerySet[Change]:
    verdicts = PolicyVerdict.objects.filter(
        Q(head_sha=OuterRef("head_sha")) | Q(worked_out=True), change=OuterRef("pk")
    )
    return changes.filter(by_counted_author(), ~Exists(verdicts), merged_at__isnull=False)


def work_out_verdicts(client: InstallationClient, changes: Mapping[PullRef, Change]) -> None:
    """Store each merge's verdict under the policy that preceded it. Skip unreadable ones.

    It costs three requests for each 50 pull requests, plus one for each that renames a file.
    """
    client.require("pull_requests", "contents")
    merges = readable(read_merges(client, list(changes)))
    bases = {ref: (ref.full_name, merge.base_before) for ref, merge in merges.items()}
    files = readable(read_file_at(client, POLICY_PATH, bases.values()))

    outcomes: dict[PullRef, PolicyOutcome] = {}
    policies: dict[PullRef, Policy] = {}
    for ref, base in bases.items():
        if base not in files:
            continue
        if (blob := files[base]) is None:
            outcomes[ref] = PolicyOutcome.NO_POLICY
        elif policy := _policy_in(blob):
            policies[ref] = policy
        else:
            outcomes[ref] = PolicyOutcome.POLICY_INVALID

    names_agents = any(rule.match.agent for policy in policies.values() for rule in policy.rules)
    works = readable(read_work(client, list(policies), with_texts=names_agents))
    risks = _risks([changes[ref] for ref in works])
    for ref, work in works.items():
        change = changes[ref]
        risk = risks.get((change.pk, merges[ref].head_sha))
        outcomes[ref] = decide(policies[ref], _facts(change, work, risk))

    store_records(
        VerdictRecord(
            repository=ref.repository_id,
            number=ref.number,
            head_sha=merges[ref].head_sha,
            verdict=outcome,
            # Use the merge time, so that concurrent workers upsert the same row.
            evaluated_at=changes[ref].merged_at or timezone.now(),
            worked_out=True,
        )
        for ref, outcome in outcomes.items()
    )


def recheck_faulty_policies(client: InstallationClient, team: Installation) -> None:
    """Reread the policy file of each repository that the doctor warns of, on its default branch.

    Verdicts come only with merges, so the warning would otherwise last until the next merge.
    """
    faults = policy_faults(team)
    if faults.is_unused:
        return
    heads = {(name, "HEAD"): pk for name, pk in (faults.missing | faults.invalid).items()}
    files = readable(read_file_at(client, POLICY_PATH, heads))
    if mended := [heads[head] for head, blob in files.items() if blob and _policy_in(blob)]:
        team.repositories.filter(pk__in=mended).update(policy_valid_at=timezone.now())


@lru_cache(maxsize=8)
def _policy_in(blob: Blob) -> Policy | None:
    if blob.text is None or blob.byte_size > MAX_BYTES:
        return None
    try:
        return parse_policy(blob.text)
    except InvalidFile:
        return None


def _risks(changes: Sequence[Change]) -> dict[tuple[int, str], Risk | None]:
    """Map each (pull request, head) to the risk on its latest ok card."""
    cards = Card.objects.filter(change__in=changes, status=CardStatus.OK).order_by(
        "created_at", "pk"
    )
    known = {risk.value: risk for risk in Risk}
    return {
        (change, head_sha): known.get(risk.lower())
        for change, head_sha, risk in cards.values_list("change", "head_sha", "risk")
    }


def _facts(change: Change, work: MergedWork, risk: Risk | None) -> PullFacts:
    author = AuthorKind(change.author_kind) if change.author_kind else None
    agents = agents_named(work.texts)
    return PullFacts(
        paths=work.paths,
        all_paths=work.all_paths,
        lines=work.additions + work.deletions,
        files=work.changed_files,
        risk=risk,
        author=author,
        # An agent that left no trailer could be any agent.
        agents=agents if agents or author == AuthorKind.HUMAN else None,
        labels=work.labels,
    )
