import pytest
from hypothesis import given
from hypothesis import strategies as st

from incidents.replay.known_cause import KnownCause
from incidents.replay.report import CauseClass, InvestigationReport, Outcome
from incidents.replay.score import disagreements

THIN = {"outcome": "INSUFFICIENT_EVIDENCE"}
SETTLES = {"says_insufficient": {"settles": ["heap ?dump", "stderr"]}}
NO_ACTION = {"no_action": {"reason": ["maintenance"]}}


def score(known, report):
    base = {"cause": "words", "outcome": "DIAGNOSED"}
    files = [{"path": path} for path in report.get("files", [])]
    filed = InvestigationReport.model_validate(base | report | {"files": files})
    misses = disagreements(filed, KnownCause.model_validate(base | known))
    return "; ".join(miss.reason for miss in misses)


@pytest.mark.parametrize(
    ("known", "report"),
    [
        ({"cause": "one wording"}, {"cause": "another"}),
        ({}, {"class": "data", "files": ["a"]}),
        ({"cites": ["a", "b/c"]}, {"files": ["./b/c", "x", "a"]}),
        ({"cites_any": ["a", "b"]}, {"files": ["b"]}),
        ({"cites": ["a"]}, {"files": "xyaz"}),
        ({"cites": ["a"]}, {"files": "xxxya"}),
        ({"cites": ["a", "b"]}, {"files": "xyabz"}),
        ({"cites_any": ["a", "b"]}, {"files": "xyab"}),
        ({"never_cites": ["a"]}, {"cause": "It is not a.", "files": ["src/a"]}),
        (THIN | SETTLES, THIN | {"settles": ["More logs", "A Heap Dump of the worker"]}),
        ({"outcome": "ESCALATED"} | SETTLES, {"outcome": "ESCALATED", "settles": ["stderr"]}),
        (NO_ACTION, {"no_action": "Planned MAINTENANCE."}),
    ],
)
def test_a_report_that_agrees_on_all_that_is_named_matches(known, report):
    assert score(known, report) == ""


@pytest.mark.parametrize(
    ("known", "report", "reason"),
    [
        ({"outcome": "NOT_CODE_ISSUE"}, {}, "outcome DIAGNOSED, expected NOT_CODE_ISSUE"),
        ({"class": "code"}, {"class": "data"}, "class data, expected code"),
        ({"class": "code"}, {}, "class not given, expected code"),
        ({"cites": ["a", "b"]}, {"files": ["a"]}, "the report does not cite b"),
        ({"cites": ["src/a"]}, {"files": ["a", "x/src/a", "src/A"]}, "does not cite src/a"),
        ({"cites": ["a.py"]}, {"cause": "See a.py"}, "the report does not cite a.py"),
        ({"cites_any": ["a", "b"]}, {"files": ["c"]}, "the report cites none of a, b"),
        ({"never_cites": ["a"]}, {"files": ["b", "a"]}, "the report cites a, which it must not"),
        ({"cites": ["a"]}, {"files": "xyza"}, "cites a, but not in its first 3 files"),
        ({"cites": ["a", "a"]}, {"files": "xyza"}, "cites a, but not in its first 3 files"),
        ({"cites": ["a", "b"]}, {"files": "axyzb"}, "cites b, but not in its first 4 files"),
        ({"cites_any": ["a", "b", "c"]}, {"files": "xyza"}, "but not in its first 3 files"),
        ({"cites": ["a"], "never_cites": ["n"]}, {"files": "abcdefghin"}, "which it must not"),
        (SETTLES, {"settles": ["stderr"]}, "does not say that the evidence was insufficient"),
        (THIN | SETTLES, THIN | {"cause": "> stderr"}, "settle it: heap ?dump or stderr"),
        (NO_ACTION, {"cause": "maintenance"}, "why nothing needed doing: maintenance"),
        ({"no_action": {"reason": [".*"]}}, {}, "why nothing needed doing: .*"),
    ],
)
def test_a_miss_gives_its_reason(known, report, reason):
    assert score(known, report).endswith(reason)


paths = st.lists(st.sampled_from("abcdef"), max_size=3, unique=True)


@given(st.sampled_from(Outcome), st.sampled_from(CauseClass), paths, paths, paths)
def test_files_are_judged_as_sets(outcome, cause_class, cites, innocent, cited):
    innocent = [path for path in innocent if path not in cites]
    both = {"outcome": outcome, "class": cause_class}
    reason = score(both | {"cites": cites, "never_cites": innocent}, both | {"files": cited})
    assert (not reason) == (set(cites) <= set(cited) and not set(innocent) & set(cited))
