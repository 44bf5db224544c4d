import pytest
from hypothesis import given
from hypothesis import strategies as st

from incidents.replay.known_cause import parse_known_cause, read_known_cause
from incidents.replay.pack import PackIncident
from pilots.lib.errors import UsageError
from tests.support.replay import KNOWN, add_incident

BASE = "cause: c\noutcome: DIAGNOSED\n"


def test_every_key_is_read():
    known = parse_known_cause(
        "cause: >\n  two\n  lines\noutcome: ESCALATED\nclass: ambiguous\ncites: [a]\n"
        "cites_any: [b, c]\nnever_cites:\n- d\nsays_insufficient: {settles: [e]}\n"
        "no_action: {reason: [f]}\n"
    )
    assert known.model_dump(mode="json") == {
        "cause": "two lines",
        "outcome": "ESCALATED",
        "class": "ambiguous",
        "cites": ["a"],
        "cites_any": ["b", "c"],
        "never_cites": ["d"],
        "says_insufficient": {"settles": ["e"]},
        "no_action": {"reason": ["f"]},
        "fix": None,
    }


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + KNOWN.replace("\n", "\r\n"),
        KNOWN.replace("DIAGNOSED", "diagnosed").replace("class: code", "Class: Code"),
        KNOWN.replace("[src/money.py]", "src/money.py"),
        KNOWN.replace("src/", "./src/"),
        KNOWN.replace("src/", "src\\"),
        f"---\n# ours\n\n{KNOWN}never_cites:\n",
    ],
)
def test_a_file_as_people_type_it_means_the_same(tmp_path, typed):
    incident = PackIncident(add_incident(tmp_path, known=typed))
    assert read_known_cause(incident) == parse_known_cause(KNOWN)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("cause: c\noutcome: fixed", "outcome must be one of DIAGNOSED, NOT_CODE_ISSUE, INSUFF"),
        ("outcome: DIAGNOSED", "cause is required"),
        ("cause: c", "outcome is required"),
        ("cause: ' '\noutcome: DIAGNOSED", "cause must have at least 1 character"),
        (BASE + "class: bug", "class must be one of code, config, data, infrastructure, external"),
        (BASE + "never_cite: [a]", "unknown key never_cite (line 3)"),
        (BASE + "cause_class: code", "unknown key cause_class"),
        (BASE + "cites: [a]\ncites: [b]", "repeated key cites (line 4)"),
        (BASE + "cites: [a]\nCites: [b]", "repeated key Cites"),
        (BASE + "cites: [../a]", "cites must name a file relative"),
        (BASE + "cites: [/srv/a]", "cites must name a file relative"),
        (BASE + "cites: [a]\nnever_cites: [./a]", "a is both cited and in never_cites"),
        (BASE + "cites: [a,b,c,d,e,f,g,h,i,j,k]", "cites has more than the 10 files"),
        (BASE + "says_insufficient:", "says_insufficient.settles is required"),
        (BASE + "says_insufficient: true", "says_insufficient must hold keys and values"),
        (BASE + "no_action: {reason: []}", "no_action.reason must have at least 1 item"),
        (BASE + "no_action: {reason: ['(']}", "no_action.reason has '(', which is no regular"),
        ("cause: [", "not YAML"),
        ("- a", "must hold keys and values"),
    ],
)
def test_a_mistake_is_reported_under_the_files_name(text, fault):
    with pytest.raises(UsageError) as error:
        parse_known_cause(text)
    assert str(error.value).startswith(f"known-cause.yaml: {fault}")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (BASE, True),
        (BASE + "never_cites: [a]", True),
        (BASE + "class: code", False),
        (BASE + "cites: [a]", False),
        (BASE + "cites_any: [a]", False),
        ("cause: c\noutcome: NOT_CODE_ISSUE", False),
    ],
)
def test_only_a_diagnosis_that_names_nothing_is_outcome_only(text, expected):
    assert parse_known_cause(text).outcome_only is expected


@given(
    st.sampled_from(["cites", "class", "no_action", "x"]), st.text("ab[]{}:,-*&! \n'", max_size=20)
)
def test_any_text_is_read_or_refused_in_one_line(key, value):
    try:
        outcome = parse_known_cause(f"{BASE}{key}: {value}").outcome
    except UsageError as error:
        outcome = str(error).partition(":")[0]
    assert outcome in ("DIAGNOSED", "known-cause.yaml")
