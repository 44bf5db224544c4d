"""The reasons that the rule gives: a code, its numbers, and the same in plain words."""

from typing import Literal

from gate import thresholds
from gate.saved.wording import Explained
from pilots.lib.wording import counted, percent

AccuracyCode = Literal["upper_below_target", "point_estimate_decides", "inconclusive", "pass"]


class Minimum(Explained):
    """One of the rule's minimums, and the progress toward it."""

    code: Literal[
        "below_min_votes",
        "below_min_prs",
        "below_min_voters",
        "below_min_installations",
        "window_too_short",
    ]
    have: int
    need: int

    @property
    def met(self) -> bool:
        return self.have >= self.need

    @property
    def label(self) -> str:
        return {
            "below_min_votes": "Eligible votes",
            "below_min_prs": "Pull requests with a vote",
            "below_min_voters": "Voters",
            "below_min_installations": f"Teams with {thresholds.MIN_TEAM_VOTES} votes or more",
            "window_too_short": "Days from the first vote to the last",
        }[self.code]

    def explain(self) -> str:
        return f"{self.label}: {self.have:,}, and the gate needs {self.need:,}."


class CoverageGap(Explained):
    """`have` of the `prs` opened in the window are covered, and `need` of them must be."""

    code: Literal["no_prs_opened", "coverage_cards", "coverage_provenance", "collection_incomplete"]
    prs: int
    have: int
    need: int

    def explain(self) -> str:
        of = f"{self.have:,} of {counted(self.prs, 'pull request')}"
        needs = f"the gate needs {thresholds.COVERAGE_PERCENT}%, which is {self.need:,}"
        return {
            "no_prs_opened": "No pull request was opened in the window, so coverage is unknown.",
            "coverage_cards": f"Only {of} showed a card; {needs}.",
            "coverage_provenance": f"Only {of} are known as an agent's or a human's; {needs}.",
            "collection_incomplete": (
                f"So far {of} are covered, and {needs}. The console has yet to read some of the "
                "rest, and they may close the gap."
            ),
        }[self.code]


class AccuracyReason(Explained):
    code: AccuracyCode
    n: int
    accuracy: float
    lower: float
    upper: float

    def explain(self) -> str:
        found = f"{percent(self.accuracy)} of {self.n:,} eligible votes say accurate"
        lower, upper = percent(self.lower), percent(self.upper)
        target, floor = f"{thresholds.TARGET_PERCENT}%", f"{thresholds.LOWER_BOUND_PERCENT}%"
        return {
            "upper_below_target": (
                f"Only {found}. Even the top of the interval, {upper}, is under the "
                f"{target} target."
            ),
            "point_estimate_decides": (
                f"{found}, against a target of {target}. From {thresholds.POINT_ESTIMATE_VOTES} "
                "votes on, that figure alone decides."
            ),
            "inconclusive": (
                f"{found}, and the truth may be anywhere from {lower} to {upper}. A PASS needs "
                f"{target}, with the bottom of the interval at {floor} or more."
            ),
            "pass": (
                f"{found}, which meets the {target} target. The bottom of the interval, {lower}, "
                f"clears {floor}, and the result holds without the most active voter."
            ),
        }[self.code]


class DominantVoter(Explained):
    code: Literal["dominant_voter"] = "dominant_voter"
    votes: int
    accuracy: float
    lower: float
    accuracy_without: float
    lower_without: float

    def explain(self) -> str:
        return (
            f"A PASS would rest on one voter's {self.votes:,} votes. With them, accuracy is "
            f"{percent(self.accuracy)} (at least {percent(self.lower)}); without them, "
            f"{percent(self.accuracy_without)} (at least {percent(self.lower_without)})."
        )


class RestsOnReported(Explained):
    code: Literal["rests_on_reported_votes"] = "rests_on_reported_votes"
    votes: int
    accuracy_without: float

    def explain(self) -> str:
        return (
            f"A PASS would rest on the {self.votes:,} votes that the bot reported itself. "
            f"The other votes fail on their own, at {percent(self.accuracy_without)}."
        )


class IncompleteData(Explained):
    """Data is missing. The report's `missing` list says which."""

    code: Literal["collection_incomplete"] = "collection_incomplete"

    def explain(self) -> str:
        return "What is missing could change the result, so there is no verdict yet."


Reason = Minimum | CoverageGap | AccuracyReason | DominantVoter | RestsOnReported | IncompleteData
