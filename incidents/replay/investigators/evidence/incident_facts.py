"""The facts gathered about an incident, and the hypotheses that are scored against them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from incidents.replay.investigators.evidence import phrases
from incidents.replay.investigators.evidence import weights as w
from incidents.replay.investigators.evidence.bundle_summary import Bundle, Passage, Role
from incidents.replay.investigators.evidence.checkout import Checkout
from incidents.replay.investigators.evidence.deploys import Rollout
from incidents.replay.investigators.evidence.file_ranking import Suspect
from incidents.replay.investigators.evidence.symptoms import Symptom, routine_words
from incidents.replay.investigators.evidence.text_search import words
from incidents.replay.report import CauseClass


@dataclass
class Facts:
    bundle: Bundle
    symptoms: list[Symptom]
    onset: float | None
    rollout: Rollout
    suspects: list[Suspect]
    checkout: Checkout

    @property
    def unseen(self) -> list[str]:
        """A note for each part of the evidence or the history that could not be examined."""
        notes = []
        if self.rollout.guessed:
            where = "this shallow clone" if self.rollout.shallow else "the repository"
            notes.append(
                f"What the deploy changed: the bundle names no earlier revision in {where}."
            )
        if skipped := sorted(self.checkout.skipped):
            others = f" and {len(skipped) - 1:,} more" if skipped[1:] else ""
            notes.append(f"{skipped[0]}{others}: past the limits on the size or number of files.")
        return notes + self.bundle.unread

    def symptom_with(self, phrase: re.Pattern[str]) -> Symptom | None:
        """The highest-weighted symptom whose message matches `phrase`."""
        return next((s for s in self.symptoms if phrase.search(s.message)), None)

    def stated(self, phrase: re.Pattern[str], *roles: Role) -> Iterator[Passage]:
        """The passages that assert `phrase`. Denials and questions are left out."""
        for role in roles:
            yield from (p for p in self.bundle.passages[role] if phrases.states(phrase, p.text))

    @cached_property
    def coincident(self) -> list[Passage]:
        """Rare entries of any level from around the onset, such as a single kernel message."""
        firsts = (pattern.first for pattern in self.bundle.patterns if pattern.count <= w.A_FEW)
        return list(filter(self.coincides, firsts))[:200]

    def coincides(self, passage: Passage) -> bool:
        return bool(
            self.onset
            and passage.time
            and -w.COINCIDENT_AFTER < self.onset - passage.time < w.COINCIDENT_BEFORE
        )

    @cached_property
    def messages(self) -> str:
        """The messages of the main symptoms."""
        return "\n".join(
            symptom.message for symptom in self.symptoms if symptom.weight >= w.MAIN_SYMPTOM
        )

    @cached_property
    def distinctive(self) -> set[str]:
        """The main symptoms' words that do not occur in routine entries."""
        return words(self.messages) - routine_words(self.bundle, self.symptoms)

    @cached_property
    def follows_deploy(self) -> bool:
        """Whether the trouble began as soon as the deploy was live."""
        deployed = self.rollout.time
        return bool(
            self.onset
            and deployed
            and -w.CLOCK_SLACK <= self.onset - deployed <= w.RIGHT_AFTER_DEPLOY
        )

    @cached_property
    def lost_evidence(self) -> Passage | None:
        """A line saying that output was lost, or that the fault cannot be reproduced."""
        told = [*self.bundle.passages[Role.NOTES], *(one.first for one in self.bundle.patterns)]
        return next((p for p in told if phrases.LOST_EVIDENCE.search(p.text[:1000])), None)

    def closeness(self, time: float | None) -> float | None:
        """Score a time: 1 just before the onset, 0 long before or after it, None if unknown."""
        if time is None or self.onset is None:
            return None
        lead = self.onset - time
        return next((value for limit, value in w.CLOSENESS if lead < limit), 0)

    def is_current(self, passage: Passage) -> bool:
        return not (passage.time and self.onset) or abs(passage.time - self.onset) < w.CURRENT

    @cached_property
    def setting_changes(self) -> list[Passage]:
        changes = [passage for passage in self.bundle.passages[Role.CHANGES] if passage.time]
        changes += self.stated(
            phrases.SETTING_CHANGE, Role.CHANGES, Role.DEPLOYS, Role.NOTES, Role.LOG
        )
        symptomatic = {symptom.passage.text for symptom in self.symptoms if symptom.is_trouble}
        return [
            change
            for change in dict.fromkeys(changes)
            if change.text not in symptomatic and change != self.rollout.passage
        ]


@dataclass
class Hypothesis:
    points: float
    cause_class: CauseClass
    summary: str
    passages: list[Passage] = field(default_factory=list)
    no_action: str | None = None
    suspects: list[Suspect] = field(default_factory=list)
    """The files at fault, when the cause is in the repository."""
