"""Comparisons kept as the record of a decision, and the removal of a purged team from them."""

import re

import gate.compare.markdown  # noqa: F401  (registers all of the wording to keep)
from gate.compare.document import COMPARISON_WORDING, BotComparison
from gate.compare.scope import CompareScope
from gate.compare.stored import compare_stored
from gate.models import SavedComparison
from gate.saved.reports import REDACTED, redact_names, store_for_teams
from gate.saved.upgrades import COMPARISON_UPGRADES, upgrade
from pilots.models import Installation
from pilots.purge.notes import name_pattern

INCOMPLETE_WHEN_SAVED = "some data was missing when this was saved"


def save_comparison(scope: CompareScope, *, saved_by: str, note: str = "") -> SavedComparison:
    saved = unsaved_comparison(compare_stored(scope), scope)
    saved.saved_by, saved.note = saved_by, note
    store_for_teams(saved, scope.teams)
    return saved


def unsaved_comparison(comparison: BotComparison, scope: CompareScope) -> SavedComparison:
    return SavedComparison(
        document=comparison.model_dump(mode="json"),
        wording=COMPARISON_WORDING.of(comparison),
        version=len(COMPARISON_UPGRADES),
        repository_teams={each.full_name: each.installation_id for each in scope.repositories},
    )


def open_comparison(saved: SavedComparison) -> BotComparison:
    document = upgrade(saved.document, saved.version, COMPARISON_UPGRADES)
    return BotComparison.model_validate(document | {"savedWording": saved.wording})


def trim_comparison(saved: SavedComparison, team: Installation) -> None:
    """Remove the team's repositories, and the bots that ran nowhere else. The totals stay."""
    owners, document = saved.repository_teams, saved.document
    saved.repository_teams = kept = {name: pk for name, pk in owners.items() if pk != team.pk}
    document["repositories"] = [name for name in document["repositories"] if name in kept]
    for bot in document["bots"]:
        bot["spans"] = [span for span in bot["spans"] if span["repository"] in kept]
    gone = {bot["name"] for bot in document["bots"] if not bot["spans"]}
    document["bots"] = [bot for bot in document["bots"] if bot["name"] not in gone]
    document["pairs"] = [pair for pair in document["pairs"] if not {pair["a"], pair["b"]} & gone]
    if audit := document.get("audit"):
        audit["names"] = [name_pattern(team).sub(REDACTED, name) for name in audit["names"]]
        audit["bots"] = [bot for bot in audit["bots"] if bot["name"] not in gone]
        audit["pairs"] = [pair for pair in audit["pairs"] if not {pair["a"], pair["b"]} & gone]
    document["teamsPurged"] += 1

    # Keep the answer that the decision rested on. The other wording is written anew.
    headline, detail = saved.wording["answer"]
    if document["incomplete"]:  # the reasons name teams and repositories
        document["incomplete"], detail = [INCOMPLETE_WHEN_SAVED], ""
    for name in gone:
        word = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
        headline, detail = word.sub(REDACTED, headline), word.sub(REDACTED, detail)
    saved.wording = {"answer": [headline, detail]}
    redact_names(saved, name_pattern(team))
    saved.save(
        update_fields=["document", "wording", "repository_teams", "saved_by", "withdrawn_by"]
    )
