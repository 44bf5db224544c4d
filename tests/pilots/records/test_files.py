import io
import json
import signal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilots.models import Change, Installation, ModelPrice, Reviewer, Spend, Vote
from pilots.models.changes import NEEDS_READ
from pilots.records.base import Record, record_types
from pilots.records.files import MAX_LINE_BYTES, parse_record
from pilots.records.store import BATCH_SIZE
from tests.support import bulk, rows
from tests.support.processes import eventually
from tests.support.rows import as_file

GOOD = [
    rows.installation(),
    rows.repository(),
    rows.change(),
    rows.reviewer(),
    rows.card(),
    rows.display(),
    rows.display(card=None, status="pending"),
    rows.vote(user_id=2**62),
    rows.spend(cost_usd="0.0125"),
    rows.verdict(),
]


@pytest.fixture
def load(db, graft, tmp_path):
    def run(content):
        text = as_file(content) if isinstance(content, list) else content
        (tmp_path / "in.jsonl").write_bytes(text.encode() if isinstance(text, str) else text)
        return graft("graft_import", tmp_path / "in.jsonl")

    return run


@pytest.fixture
def export(graft):
    return lambda: graft("graft_export", "--installation", rows.TEAM).out


def test_loading_twice_changes_nothing(load, export):
    assert load(GOOD).out.startswith("imported 10 records: 1 installation, 1 repository")
    once = export()
    load(GOOD + GOOD)
    assert export() == once
    assert len(once.splitlines()) == len(GOOD) + 1  # the bot that the cards imply


def test_it_reads_standard_input(db, graft, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(as_file(GOOD).encode())))
    assert graft("graft_import", "-").code == 0
    assert Vote.objects.get().user_id == 2**62


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "  \n \n\t").rstrip(),
        lambda text: text.replace('"up"', '"UP"').replace('"vote"', '" Vote "'),
        lambda text: text.replace("T12:00:00Z", " 14:00:00+02:00"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same(load, export, saved):
    assert load(saved(as_file(GOOD))).code == 0
    as_saved = export()
    Installation.objects.all().delete()
    load(GOOD)
    assert export() == as_saved


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "not a JSON object"),
        ("[]", "not a JSON object"),
        (json.dumps(rows.vote())[:-1] + ', "verdict": "down"}', "the key 'verdict' is repeated"),
        ('{"type": "vote", "t\\u0079pe": "card"}', "the key 'type' is repeated"),
        ("[" * 5000, "not a JSON object"),
        (" " * MAX_LINE_BYTES + "{}", "longer than 256 KiB"),
        ({"type": "ballot"}, "type must be one of"),
        (rows.vote(verdict="maybe"), "verdict must be one of up, down"),
        (rows.vote(isBot=True), "unknown key isBot"),
        (rows.vote(user_id=True), "user_id must be a valid integer"),
        (rows.vote(user_id=9007199254740993.0), "user_id must be a valid integer"),
        ({"type": "pilot", "installation": 1, "name": "a", "since": 0}, "is not a date"),
        (rows.vote(user_id=2**63), "user_id must be less than"),
        (rows.vote(user_login="a\0b"), "user_login must not hold control characters"),
        (rows.vote(voted_at="2026-11-10T12:00:00"), "has no time zone"),
        (rows.finding(key=1.5), "key must be a valid string"),
        (rows.finding(key=True), "key must be a valid string"),
        (rows.finding(key=9007199254740993.0), "key must be a valid string"),
        (rows.vote(card="other"), "unknown card 'other'"),
        (rows.card(2), "unknown pull request number 2"),
        (rows.repository(11, installation=9), "unknown installation 9"),
        (rows.change(merged_at="2020-01-01T00:00:00Z"), "merged_at is before opened_at"),
        (rows.spend(cost_usd="-1"), "cost_usd must be greater"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_line_is_named_and_nothing_is_stored(load, line, cause):
    result = load(as_file(GOOD) + (line if isinstance(line, str) else json.dumps(line)))
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert "line 11: " in result.err
    assert cause in result.err
    assert not Installation.objects.exists()


@pytest.mark.parametrize("number", [7, 7.0])
def test_a_key_may_be_a_number(load, export, number):
    def with_key(key):
        keyed = [make(key=key) for make in (rows.card, rows.spend, rows.finding)]
        return [*GOOD[:3], *keyed, rows.display(card=key), rows.vote(card=key)]

    load(with_key("7"))
    as_text = export()
    assert load(with_key(number)).code == 0
    assert export() == as_text


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("start", ["", "\r\n"])
def test_a_utf_16_file_gets_advice(db, graft, tmp_path, encoding, start):
    (tmp_path / "saved.jsonl").write_text(start + as_file(GOOD), encoding)
    result = graft("graft_import", tmp_path / "saved.jsonl")
    assert result.code == 2
    assert "line 1: not UTF-8 text, perhaps UTF-16; save the file as UTF-8" in result.err


def test_a_repository_cannot_move_to_a_made_up_team(load):
    load([*GOOD, rows.installation(2, "demo", made_up=True)])
    assert "real and made-up" in load([rows.repository(installation=2)]).err


def test_without_an_app_a_change_settles_the_read_that_it_was_owed(load):
    unread = {"type": "unread_change", "repository": rows.REPOSITORY, "number": 1}
    load([*GOOD[:2], unread | {"seen_at": rows.NOON, "read_due_at": rows.NOON}])
    assert Change.objects.filter(NEEDS_READ).exists()
    load([rows.change()])
    assert not Change.objects.filter(NEEDS_READ).exists()


def test_a_bad_line_after_many_batches_stores_nothing(load):
    assert load([*bulk.pilot_records(BATCH_SIZE), rows.vote()]).code == 2
    assert not Installation.objects.exists()


def test_a_record_may_name_what_is_stored_but_not_what_comes_later(load):
    assert "line 1: unknown installation 1" in load(GOOD[1::-1]).err
    load(GOOD[:3])
    assert load(GOOD[3:]).code == 0


def test_a_verified_reviewer_stays_verified(load):
    load([*GOOD, rows.reviewer(verified=False)])
    load([rows.reviewer(verified=False)])
    assert Reviewer.objects.get().verified


def test_spend_is_priced_once_when_it_is_stored(load):
    ModelPrice.objects.create(model="Small", input_usd="0.25", output_usd="1.25")
    calls = [*GOOD[:3], rows.spend(key="priced"), rows.spend(key="unknown", model="other")]
    load(calls)
    ModelPrice.objects.update(input_usd=100)
    load(calls)
    costs = {call.key: call.cost_usd and f"{call.cost_usd:.6f}" for call in Spend.objects.all()}
    assert costs == {"priced": "0.000375", "unknown": None}


def test_running_it_again_finishes_a_killed_import(processes, tmp_path):
    (tmp_path / "big.jsonl").write_text(as_file(bulk.pilot_records(4000)))
    first = processes.start("import", tmp_path / "big.jsonl")
    eventually(Vote.objects.exists)
    first.process.send_signal(signal.SIGKILL)
    first.process.wait()
    assert processes.run("import", tmp_path / "big.jsonl").returncode == 0
    assert Vote.objects.count() == 4000


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=3
)


@given(record=st.sampled_from(GOOD), value=values, data=st.data())
def test_any_value_for_any_key_is_read_or_refused_in_words(record, value, data):
    line = json.dumps(record | {data.draw(st.sampled_from(sorted(record))): value}).encode()
    try:
        outcome = parse_record(line, record_types())
    except ValueError as error:
        outcome = str(error)
    assert isinstance(outcome, Record) or "pydantic" not in outcome
