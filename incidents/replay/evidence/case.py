"""What is known of an incident, and the form of an explanation for it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from incidents.replay.evidence import signs
from incidents.replay.evidence.bundle import Bundle, Passage, Role
from incidents.replay.evidence.deploys import CLOCK_SLACK, Rollout
from incidents.replay.evidence.suspects import Suspect
from incidents.replay.evidence.symptoms import Symptom
from incidents.replay.evidence.times import DAY, HOUR
from incidents.replay.report import CauseClass

ENOUGH = 2.0
"""In points, 1 is a hint and 4 is what a fresh deploy that fits the errors earns."""


@dataclass
class Case:
    """All that is known of an incident."""

    bundle: Bundle
    symptoms: list[Symptom]
    onset: float | None
    rollout: Rollout
    suspects: list[Suspect]

    def showing(self, sign: re.Pattern[str]) -> Symptom | None:
        """The weightiest symptom that shows the sign."""
        return next((s for s in self.symptoms if sign.search(s.message)), None)

    def stated(self, sign: re.Pattern[str], *roles: Role) -> Iterator[Passage]:
        """The passages that state the sign, rather than deny or wonder about it."""
        for role in roles:
            for passage in self.bundle.passages[role]:
                clauses = re.split(r"(?<=[.?;])\s+|\n", passage.text)
                claims = (re.sub(r'"[^"]*"', "", c) for c in clauses if sign.search(c))
                if any(not signs.DOUBT.search(claim) for claim in claims):
                    yield passage

    def closeness(self, time: float | None) -> float | None:
        """From 1 for just before the onset to 0 for long before or after it. None if unknown."""
        if time is None or self.onset is None:
            return None
        lead = self.onset - time
        steps = [(-CLOCK_SLACK, 0), (HOUR, 1), (6 * HOUR, 0.8), (26 * HOUR, 0.55), (3 * DAY, 0.2)]
        return next((value for limit, value in steps if lead < limit), 0)

    def is_current(self, passage: Passage) -> bool:
        return not (passage.time and self.onset) or abs(passage.time - self.onset) < 12 * HOUR

    @cached_property
    def setting_changes(self) -> list[Passage]:
        changes = [passage for passage in self.bundle.passages[Role.CHANGES] if passage.time]
        changes += self.stated(
            signs.SETTING_CHANGE, Role.CHANGES, Role.DEPLOYS, Role.NOTES, Role.LOG
        )
        symptomatic = {symptom.passage.text for symptom in self.symptoms if symptom.is_trouble}
        return [
            change
            for change in dict.fromkeys(changes)
            if change.text not in symptomatic and change != self.rollout.passage
        ]


@dataclass
class Finding:
    points: float
    cause_class: CauseClass
    summary: str
    passages: list[Passage] = field(default_factory=list)
    no_action: str | None = None
    suspects: list[Suspect] = field(default_factory=list)
    """The files at fault, when the cause is in the repository."""
