"""Drawing, grading and reporting: functions, commands, routes, records and the purge."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.utils import timezone

from gate.audit import grading
from gate.audit.draw import draw_of, forecast_sizes
from gate.audit.models import Audit, AuditItem, Grade, GradeValue
from gate.audit.report import report_audit
from gate.compare.markdown import render_markdown
from gate.compare.page import render_page
from gate.compare.stored import compare_stored
from gate.saved.comparisons import open_comparison, save_comparison
from pilots.lib.errors import Aborted
from pilots.models import Finding, Installation
from pilots.purge.operations import begin_purge, finish_purge
from tests.support import audits, rows
from tests.support.api import DAYS, Caller, error
from tests.support.pilot import SINCE, UNTIL

pytestmark = pytest.mark.django_db
FLAGS = ["--installation", 1, "--since", SINCE, "--until", UNTIL]


@pytest.fixture(autouse=True)
def trial(db):
    audits.load_trial()


def purge(id):
    team = Installation.objects.get(pk=id)
    begin_purge(team, team.account, even_if_active=True)
    return finish_purge(id)


def grade_record(item, **keys):
    found = {"repository": item["repository"], "number": item["number"], "finding": item["key"]}
    return found | {"grader": "ann", "grade": "worth_fixing"} | keys


def import_lines(graft, tmp_path, text):
    (tmp_path / "records").write_text(text)
    return graft("graft_import", tmp_path / "records")


def test_the_draw_takes_only_bots_findings_on_merged_pull_requests(graft):
    rows.load(rows.change(50, opened_at=rows.NOON), rows.finding(50, key="open", bot="sharp"))
    drawn = graft("graft_audit_draw", "--name", "autumn", *FLAGS, "--size", 1000, "--json").json()

    assert Counter(item["key"] for item in drawn["items"]) == {"s": 40, "n": 40}
    assert set(drawn["items"][0]) == {"repository", "number", "key"}
    assert Caller("read").get("/audits/Autumn").json() == drawn
    [whole] = forecast_sizes(audits.scope(), [1000])
    assert (whole.grades, whole.margins["sharp"]) == (80, (0, 0))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--name", "AUTUMN"], "exists already"),
        (["--name", "b", "--size", 1001], "size must be from 1 to 1,000"),
        (["--name", "b", "--size", 0], "size must be from 1 to 1,000"),
        (["--name", "b", "--bot", "nobody"], "nobody"),
        (["--name", "b", "--since", "2026-11-25"], "no bot has a finding"),
    ],
)
def test_a_bad_draw_is_refused(graft, flags, cause):
    before = draw_of(audits.draw())
    result = graft("graft_audit_draw", *FLAGS, *flags)

    assert (result.code, cause in result.err) == (2, True), result.err
    assert draw_of(Audit.objects.get()) == before


def test_the_estimate_keeps_the_strata_of_the_draw(graft):
    audits.grade_all(audits.draw())
    before = graft("graft_audit_report", "--name", "autumn", "--json").json()
    Finding.objects.update(lines_changed=True)
    Finding.objects.filter(change__number__lt=20).delete()

    assert Caller("read").get("/audits/autumn/report").json() == before
    assert [(b["name"], b["graded"], b["worthFixing"]["rate"]) for b in before["bots"]] == [
        ("noisy", 10, 0.25),
        ("sharp", 10, 0.75),
    ]
    assert before["pairs"][0]["worthFixing"]["difference"] == -0.5
    assert (before["proxy"]["actedOn"]["rate"], before["proxy"]["notActedOn"]["rate"]) == (1, 0)
    assert "“Acted on” predicted" in graft("graft_audit_report", "--name", "autumn").out


def test_with_no_grade_there_is_no_estimate(graft):
    report = report_audit(audits.draw())

    assert dict(report.bots[0].worth_fixing) == {"rate": None, "lower": 0, "upper": 1}
    assert report.pairs[0].higher is None
    assert "too few grades" in graft("graft_audit_report", "--name", "autumn").out
    assert "unknown audit" in graft("graft_audit_report", "--name", "spring").err


def test_a_finding_counts_once_and_unsure_not_at_all():
    audit = audits.draw(size=40, bots=["sharp"])
    audits.grade_all(audit)
    first, second, third, fourth = audit.items().filter(stratum__acted_on=True)[:4]
    grading.store_grade(first, "bob", GradeValue.WRONG)
    grading.store_grade(second, "bob", GradeValue.WORTH_FIXING)
    grading.store_grade(third, "bob", GradeValue.UNSURE)
    grading.store_grade(fourth, "ANN", GradeValue.UNSURE)
    report = report_audit(audit)
    [bot] = report.bots

    assert (bot.graded, bot.unsure, report.graders) == (39, 1, 2)
    assert bot.worth_fixing.rate == pytest.approx(0.75 * 28.5 / 29)
    assert dict(report.agreement) == {"findings": 2, "agreed": 1, "rate": 0.5}


def test_graders_are_given_different_findings_in_order():
    audit = audits.draw()
    ann, bob = (grading.take_next(audit, name) for name in ("ann", "bob"))
    assert (ann.position, bob.position, grading.take_next(audit, "ann")) == (1, 2, ann)

    AuditItem.objects.filter(pk=ann.pk).update(held_at=timezone.now() - timedelta(hours=1))
    grading.grade_held(bob, "bob", GradeValue.WRONG)
    assert grading.take_next(audit, "bob") == ann
    with pytest.raises(Aborted, match="went to someone else"):
        grading.grade_held(ann, "ann", GradeValue.WRONG)

    assert grading.take_next(audit, "bob", second_opinion=True) is None
    assert grading.take_next(audit, "ann", second_opinion=True) == bob


@pytest.mark.django_db(transaction=True)
def test_graders_at_work_together_grade_each_finding_once():
    audit = audits.draw()

    def work(name):
        try:
            while item := grading.take_next(audit, name):
                grading.grade_held(item, name, GradeValue.TRIVIAL)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, "abcd"))
    assert sorted(Grade.objects.values_list("item__position", flat=True)) == list(range(1, 21))


def test_a_finding_that_is_passed_comes_round_again():
    audit = audits.draw()
    first = grading.take_next(audit, "ann")
    second = grading.take_next(audit, "ann", passing=first)
    grading.grade_held(second, "ann", GradeValue.WRONG)

    assert (second.position, grading.take_next(audit, "ann")) == (2, first)


def test_the_routes_draw_and_grade():
    caller, body = Caller("write"), {"name": "a/b", "installation": [1], "size": 3, **DAYS}
    items = caller.post("/audits", body).json()["items"]

    assert caller.post("/audits/a/b/grades", grade_record(items[0])).status_code == 201
    assert sum(bot["graded"] for bot in caller.get("/audits/a/b/report").json()["bots"]) == 1
    outside = grade_record(items[0], finding="person")
    assert "is not in the audit" in error(caller.post("/audits/a/b/grades", outside))[1]
    assert "exists already" in error(caller.post("/audits", body))[1]
    assert "size" in error(caller.post("/audits", body | {"name": "c", "size": 1001}))[1]


def test_a_grade_for_a_finding_outside_the_audit_stores_nothing(graft, tmp_path):
    item = dict(draw_of(audits.draw()).items[0])
    keys = {"type": "grade", "audit": "Autumn", "graded_at": rows.NOON}
    good, bad = (json.dumps(grade_record(item, **keys, **k)) for k in ({}, {"finding": "person"}))
    result = import_lines(graft, tmp_path, f"{good}\n{bad}")

    assert (result.code, Grade.objects.count()) == (2, 0)
    assert "line 2: unknown item of the audit 'autumn', finding 'person'" in result.err
    assert (import_lines(graft, tmp_path, good).code, Grade.objects.count()) == (0, 1)


def test_an_audit_leaves_and_returns_with_its_teams(graft, tmp_path):
    audits.load_trial(team=2)
    audit = audits.draw("both", 1000, 1, 2)
    audits.grade_all(audit)
    whole, draw = report_audit(audit), draw_of(audit)
    exports = [graft("graft_export", "--installation", id).out for id in (1, 2)]

    assert purge(1).counts["grades"] == 80
    left = report_audit(audit)
    assert (left.installations, left.bots[1].findings) == ([2], 40)
    assert dict(left.bots[1].worth_fixing) == {"rate": 0.75, "lower": 0.75, "upper": 0.75}
    assert (purge(2).counts["audits"], Audit.objects.count()) == (1, 0)

    for export in [*exports, exports[0]]:
        assert import_lines(graft, tmp_path, export).code == 0
    assert (report_audit(Audit.objects.get()), draw_of(Audit.objects.get())) == (whole, draw)


def test_an_import_cannot_mix_two_draws(graft, tmp_path):
    audits.draw()
    export = graft("graft_export", "--installation", 1).out
    Audit.objects.all().delete()
    audits.draw()

    assert "another audit named 'autumn' exists" in import_lines(graft, tmp_path, export).err


def test_grades_move_with_their_repository():
    audit = audits.draw()
    audits.grade_all(audit)
    before = report_audit(audit).bots
    rows.load(rows.repository(10, 2))
    purge(1)

    assert report_audit(audit).bots == before


def test_the_comparison_prices_each_finding_worth_fixing():
    audits.grade_all(audits.draw())
    comparison = compare_stored(audits.scope())
    noisy = comparison.bots[0].cost

    assert (noisy.usd, noisy.per_worth_fixing) == (20, 2)
    assert noisy.per_worth_fixing_lower < 2 < noisy.per_worth_fixing_upper
    for text in (render_markdown(comparison), render_page(comparison)):
        assert "$2.00 for each worth fixing" in text.replace("\\", "")
        assert "sharp has a higher share worth fixing than noisy" in text
    saved = open_comparison(save_comparison(audits.scope(), saved_by="ann"))
    assert render_page(saved) == render_page(comparison)


def test_the_memo_says_when_the_audit_disagrees():
    for item in audits.draw(size=40).items():
        grade = GradeValue.WORTH_FIXING if item.key == "n" else GradeValue.TRIVIAL
        grading.store_grade(item, "ann", grade)
    comparison = compare_stored(audits.scope())

    assert (comparison.pairs[0].ahead, comparison.bots[1].cost.per_worth_fixing) == ("sharp", None)
    assert "But the audit points the other way: noisy" in render_page(comparison)


@pytest.mark.parametrize(
    ("drawn", "compared", "covered"),
    [
        ({}, {"until": date(2026, 12, 20)}, ["noisy", "sharp"]),
        ({"bots": ["sharp"]}, {}, ["sharp"]),
        ({}, {"bots": ["noisy"]}, ["noisy"]),
        ({"until": date(2026, 11, 10)}, {}, []),
        ({}, {"until": date(2026, 11, 10)}, []),
    ],
)
def test_an_audit_is_used_only_where_it_covers_the_findings(drawn, compared, covered):
    audits.grade_all(audits.draw(**drawn))
    comparison = compare_stored(audits.scope(**compared))

    assert [bot.name for bot in comparison.bots if bot.cost.per_worth_fixing] == covered
    assert (comparison.audit is None) == (not covered)


def test_an_audit_ranks_no_pair_that_the_comparison_cannot():
    window = {"until": date(2026, 11, 10)}  # under 30 pull requests
    audits.grade_all(audits.draw(size=40, **window))
    [pair] = compare_stored(audits.scope(**window)).audit.pairs

    assert (pair.worth_fixing.upper < 0, pair.comparable, pair.higher) == (True, False, None)


def test_a_few_later_findings_widen_the_interval():
    audits.grade_all(audits.draw(size=40))
    rows.load(audits.pull(41), rows.finding(41, key="n", bot="noisy"))
    comparison = compare_stored(audits.scope())

    assert dict(comparison.audit.bots[0].worth_fixing) == {
        "rate": 0.25,
        "lower": 10 / 41,
        "upper": 11 / 41,
    }
    assert comparison.bots[0].cost.per_worth_fixing == Decimal(2)


def test_a_second_draw_adds_to_the_first_and_cannot_replace_it():
    first, second = audits.draw(), audits.draw("again")
    audits.grade_all(first)
    audits.grade_all(second, "bob")
    pooled = compare_stored(audits.scope()).audit

    assert pooled.names == ["again", "autumn"]
    distinct = AuditItem.objects.values("change", "key").distinct().count()
    assert sum(bot.graded for bot in pooled.bots) == distinct > 20
    assert report_audit(second).overlapping == ["autumn"]


@pytest.mark.parametrize("key", ["monthly_usd", "seat_usd", "seats", "review_usd"])
def test_a_price_goes_in_by_route_and_record_unless_negative(graft, tmp_path, key):
    caller, bot = Caller("write"), Installation.objects.get(pk=1).bots.filter(name="sharp")

    assert caller.send("PUT", "/installations/1/bots/sharp", {key: "7"}).status_code == 200
    assert (
        "greater than or equal to 0"
        in error(caller.send("PUT", "/installations/1/bots/sharp", {key: "-7"}))[1]
    )
    assert getattr(bot.get(), key) == 7
    assert import_lines(graft, tmp_path, json.dumps(rows.bot("sharp", **{key: "8"}))).code == 0
    assert key in import_lines(graft, tmp_path, json.dumps(rows.bot("sharp", **{key: "-8"}))).err
    assert getattr(bot.get(), key) == 8


@pytest.mark.parametrize(("skipped", "higher"), [(6, "sharp"), (7, None)])
def test_too_many_skipped_threads_stop_an_audit_ranking_as_they_do_a_comparison(skipped, higher):
    rows.load({"type": "skipped_threads", "repository": 10, "number": 1, "skipped": skipped})
    audit = audits.draw(size=40)
    audits.grade_all(audit)
    assert report_audit(audit).pairs[0].higher == higher
    assert compare_stored(audits.scope()).pairs[0].ahead == higher
