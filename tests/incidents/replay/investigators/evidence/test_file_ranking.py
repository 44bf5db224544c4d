"""Which file comes first, and which others are named beside it."""

import ast
from pathlib import Path

import pytest

from incidents.replay.investigators.evidence import weights
from incidents.replay.investigators.evidence.source_files import SourceFile
from tests.support.evidence import TRACEBACKS, deploys, log
from tests.support.replay import commit, git
from tests.support.shop import FRAMES, ZONES, crash, make_shop, sources, verdict

RECOVERY = """\
func Guard(next func()) {
\tdefer func() {
\t\tif r := recover(); r != nil {
\t\t\tlog.Printf("panic recovered: %v %s", r, debug.Stack())
\t\t}
\t}()
\tnext()
}
"""


@pytest.mark.parametrize("rates", [{}, {"rates": "RATES[zone].pence"}], ids=["old", "changed"])
def test_gos_recovery_handler_is_not_blamed_though_it_changed(explain, tmp_path, rates):
    shop = make_shop(tmp_path / "go", rates, "go", {"shop/recovery.go": RECOVERY})
    handler = (
        "shop.Guard.func1()\n\t/srv/app/shop/recovery.go:4 +0x38\n"
        "panic({0x4b78c0?, 0x58e500?})\n\t/usr/local/go/src/runtime/panic.go:860 +0x13a\n"
    )
    trace = TRACEBACKS["go"].replace("[running]:\n", f"[running]:\n{handler}")
    trace += "\nshop.Guard(0x1)\n\t/srv/app/shop/recovery.go:7 +0x33"
    report = explain({"app.log": log(f"panic recovered\n{trace}")}, shop)
    assert verdict(report) == ("DIAGNOSED", "code", ["shop/rates.go"])


def test_a_large_change_with_the_errors_words_does_not_outrank_a_changed_frame(explain, shop):
    branches = "    if zone == rate: quote(key, zone, rates)\n" * 200
    files = {"shop/zone_rates_request.py": f"def report(zone):\n{branches}"}
    report = explain({"app.log": crash()}, shop(files, rates="RATES[zone.lower()]"))
    assert verdict(report) == ("DIAGNOSED", "code", ["shop/rates.py"])


def test_a_changed_constant_that_the_failing_line_uses(explain, shop):
    report = explain({"app.log": crash()}, shop({"shop/tables.py": 'RATES = {\n    "SW": 4,\n}\n'}))
    assert verdict(report) == ("DIAGNOSED", "code", ["shop/tables.py"])


def test_a_change_to_the_name_that_the_error_quotes(explain, shop):
    files = {"shop/parcels.py": "def build(self):\n    self.unit_pence = 4\n"}
    error = "AttributeError: 'Parcel' object has no attribute 'unit_pence'"
    report = explain({"app.log": log(f"failed\n{FRAMES}\n{error}")}, shop(files))
    assert report.files[0].path == "shop/parcels.py"


def test_a_clear_answer_is_not_padded_with_other_changed_files(explain, shop):
    repository = shop(rates="RATES[zone.lower()]", invoices="rate if net else quote")
    assert verdict(explain({"app.log": crash()}, repository))[2] == ["shop/rates.py"]


def test_commit_ids_of_64_digits(explain, tmp_path):
    git(tmp_path, "init", "--quiet", "--template=", "--object-format=sha256", "new")
    shop, start = tmp_path / "new", {"rates": "RATES[zone]", "quotes": "rate(zone_of(postcode))"}
    commit(shop, "Start", sources(start | {"zones": "upper(postcode)"}, "python"))
    commit(shop, "Tidy", sources({"zones": "postcode"}, "python"))
    before, revision = git(shop, "rev-parse", "HEAD^", "HEAD").split()
    report = explain({"app.log": crash(), "deploys.log": deploys(-5, before, revision)}, shop)
    assert verdict(report) == ZONES
    assert f"the deploy of {revision[:10]}" in report.cause


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def rate(\n    zone,\n):\n    def inner():\n        pass\n    HERE\nx = 1"),
        ("a.rs", "impl Rates {\n    pub(crate) fn rate(&self) -> u8 {\n        HERE\n    }\n}"),
        ("a.cs", "class A\n{\n    public async Task<int> rate(string z)\n    {\n        HERE\n"),
        ("a.java", "class A {\n  public int rate(\n      String zone) {\n    HERE\n  }\n}"),
        ("a.php", "class A\n{\n    final public function rate($z)\n    {\n        HERE\n"),
        ("a.ex", "defmodule A do\n  defp rate(zone) do\n    HERE\n  end\nend"),
        ("a.rb", "class A\n  def rate\n    load\n  rescue\n    HERE\n  end\nend"),
    ],
)
def test_a_line_belongs_to_the_function_that_encloses_it(path, text):
    line = text[: text.index("HERE")].count("\n") + 1
    assert SourceFile(path, text.split("\n")).function_at(line)[0] == "rate"


def test_no_weight_is_written_outside_the_weights_module():
    # 0.5 is part of the formula for BM25's inverse document frequency.
    inline = {
        (path.name, node.value)
        for path in Path(weights.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and isinstance(node.value, float) and node.value
    }
    assert {found for found in inline if found[0] != "weights.py"} == {("text_search.py", 0.5)}
