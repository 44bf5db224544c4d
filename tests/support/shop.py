"""A made-up shop for whole incidents. Its deploy, from v1 to v2, changes several files."""

from tests.support.evidence import TRACEBACKS, log
from tests.support.replay import commit, git

LANGUAGES = {
    "python": ("shop/{name}.py", "def {function}(value):\n    return {body}\n"),
    "javascript": ("shop/{name}.js", "function {function}(value) {{\n  return {body};\n}}\n"),
    "java": ("src/shop/{Name}.java", "static Object {function}(Object v) {{\n return {body};\n}}"),
    "go": ("shop/{name}.go", "func {function}(value any) any {{\n\treturn {body}\n}}\n"),
    "ruby": ("shop/{name}.rb", "def {function}(value)\n  {body}\nend\n"),
}
FUNCTIONS = {
    "quotes": ("quote", "rate(zone_of(postcode))"),
    "rates": ("rate", "RATES[zone]"),
    "zones": ("zone_of", "upper(prefix(postcode))"),
    "banners": ("banner", "greeting(visitor)"),
    "invoices": ("invoice_total", "round_half_even(net + tax)"),
}
FRAMES = TRACEBACKS["python"].rpartition("\n")[0]


def path_of(name, language="python"):
    return LANGUAGES[language][0].format(name=name, Name=name.title())


def sources(bodies, language):
    form = LANGUAGES[language][1]
    return {
        path_of(name, language): form.format(function=FUNCTIONS[name][0], body=body)
        for name, body in bodies.items()
    }


def make_shop(folder, changes, language="python", files=None):
    folder.mkdir()
    git(folder, "init", "--quiet", "--template=", "--initial-branch=main")
    start = sources({name: body for name, (_, body) in FUNCTIONS.items()}, language)
    commit(folder, "Start", start | {"settings.yaml": "database: db.shop.internal\n"})
    git(folder, "tag", "v1")
    changed = sources({"banners": "wave(visitor)"} | changes, language)
    commit(
        folder, "Tidy", changed | {"tests/test_zones.py": "zone_of rate quote\n"} | (files or {})
    )
    git(folder, "tag", "v2")
    return folder


def verdict(report):
    return report.outcome, report.cause_class, [file.path for file in report.files]


def crash(language="python", **options):
    return log(f"request failed\n{TRACEBACKS[language]}", **options)


ZONES = ("DIAGNOSED", "code", ["shop/zones.py"])
