import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilots.lib.errors import InvalidFile
from pilots.policy.schema import MAX_BYTES, parse_policy

VALID = """\
version: 1
sensitive_paths: ["billing/**"]
default: {require: {humans: 1}}
rules:
  - name: prose
    match: {only_paths: ["docs/**"]}
    approve: auto
"""


def rule(text):
    return f"version: 1\nrules:\n  - name: one\n    {text}\n"


@pytest.fixture
def check(graft, tmp_path):
    def run(content):
        path = tmp_path / "graft.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return graft("graft_policy_check", path)

    return run


@pytest.mark.parametrize(
    "text", [VALID, "\ufeff" + VALID.replace("\n", "  \r\n\r\n"), VALID.replace("auto", "Auto")]
)
def test_a_valid_policy_passes_however_it_was_saved(check, text):
    result = check(text)
    assert (result.code, result.err) == (0, "")
    assert result.out.endswith("is valid: 1 rule\n")
    assert parse_policy(text) == parse_policy(VALID)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "line 1: version is required"),
        ("version: 2", "line 1: version must be one of 1"),
        ("version: 1\nrule: []", "line 2: unknown key rule"),
        ("version: 1\nversion: 1", "line 2: repeated key version"),
        ("version: 1\nsensitive_paths: &a [x]\nrules: *a", "line 3: aliases are not allowed"),
        ("version: 1\nrules: [", "line 2: not YAML"),
        ("version: 1\ndefault: {}", "line 2: default must have exactly one of"),
        ("version: 1\ndefault: {block: false}", "line 2: default.block must be one of true"),
        ("version: 1\ndefault: {require: {humans: 0}}", "line 2: default.require.humans must be"),
        (rule("block: true"), "line 3: rules.match is required"),
        (rule("match: {}\n    block: true"), "line 4: rules.match must have a key"),
        (rule("match: {risk: high}\n    block: true"), "line 4: rules.match.risk must be one of"),
        (rule("match: {paths: []}\n    block: true"), "line 4: rules.match.paths"),
        (rule("match: {author: [agent]}\n    block: true"), "line 4: rules.match.author must"),
        (rule("match: {size: {}}\n    block: true"), "line 4: rules.match.size must set"),
        (rule("match: {size: {min_lines: 9, max_lines: 1}}\n    block: true"), "above max_lines"),
        (rule("match: {risk: logic}\n    block: true\n    approve: auto"), "exactly one of"),
        (
            rule("match:\n      risk: trivial\n      only_paths:\n    approve: auto"),
            "line 6: rules.match.only_paths has no value",
        ),
        (VALID + VALID[VALID.index("  - name") :], "2 are called prose"),
    ],
)
def test_a_mistake_is_named_with_its_line(check, text, problem):
    result = check(text)
    assert result.code == 1
    assert problem in result.out


@pytest.mark.parametrize("match", ["paths: docs/", "author: human", "agent: x", "labels: safe"])
def test_a_rule_may_not_approve_by_what_an_author_controls(check, match):
    result = check(rule(f"match: {{risk: trivial, {match}}}\n    approve: auto"))
    assert result.code == 1
    assert f"must not approve by {match.partition(':')[0]}" in result.out


@pytest.mark.parametrize(
    "glob",
    [
        "!docs",
        "#docs",
        "./docs",
        "a/../b",
        "a//b",
        "*.{md,rst}",
        "docs\\*.md",
        "a\\",
        "/",
        "*a" * 6,
    ],
)
def test_a_pattern_that_would_mislead_is_refused(glob):
    with pytest.raises(InvalidFile, match="line 3: sensitive_paths"):
        parse_policy(f"version: 1\nsensitive_paths:\n  - '{glob}'")


def test_every_mistake_is_listed(check):
    result = check("version: 3\ncolour: red\ndefault: {approve: always}")
    assert [line.split(": ")[1] for line in result.out.splitlines()] == [
        "line 1",
        "line 2",
        "line 3",
    ]


@pytest.mark.parametrize(("extra", "code"), [(0, 0), (1, 1)])
def test_the_limit_is_32_kib(check, extra, code):
    assert check(VALID.ljust(MAX_BYTES + extra, "#")).code == code


def test_a_file_that_is_not_text_is_invalid(check):
    result = check(VALID.encode("utf-16"))
    assert result.code == 1
    assert "not UTF-8" in result.err


def test_a_missing_file_is_a_usage_error(graft, tmp_path):
    assert graft("graft_policy_check", tmp_path / "none.yaml").code == 2


def test_a_rule_that_needs_the_cards_risk_gets_a_note(check):
    result = check(rule("match: {risk: sensitive}\n    require: {humans: 2}"))
    assert result.code == 0
    assert "rule one also applies whenever the bot reports no risk" in result.err


@given(st.integers(0, len(VALID)), st.integers(0, 12), st.text("[]{}:,-*&!'\"\\ \nab1", max_size=6))
def test_a_damaged_policy_is_valid_or_has_a_line_to_look_at(start, length, inserted):
    text = VALID[:start] + inserted + VALID[start + length :]
    try:
        lines = [int(parse_policy(text).version)]
    except InvalidFile as error:
        lines = [problem.line for problem in error.problems]
    assert all(1 <= line <= text.count("\n") + 1 for line in lines)
