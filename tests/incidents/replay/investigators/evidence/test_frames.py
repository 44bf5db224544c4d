import pytest
from hypothesis import given
from hypothesis import strategies as st

from incidents.replay.investigators.evidence.frames import (
    Frame,
    PathIndex,
    find_frames,
    find_mentions,
)
from tests.support.evidence import TRACEBACKS

NAMES = st.from_regex(r"[a-z][a-z_]{0,8}", fullmatch=True)
FORMS = {
    "py": '  File "/{path}", line {line}, in {name}',
    "js": "    at Object.{name} (/{path}:{line}:7)",
    "java": "\tat {package}.Main.{name}({file}:{line})",
    "go": "main.{name}(0x1)\n\t/{path}:{line} +0x1d",
    "rb": "\tfrom /{path}:{line}:in 'Main#{name}'",
}


@pytest.mark.parametrize("language", TRACEBACKS)
def test_frames_come_innermost_first(language):
    frames = find_frames(TRACEBACKS[language])
    found = [(f.path.lower().split("shop/")[1].split(".")[0], f.line, f.function) for f in frames]
    assert found == [("rates", 2, "rate"), ("quotes", 2, "quote")]


@given(st.sampled_from(sorted(FORMS)), st.lists(st.tuples(NAMES, NAMES, st.integers(1, 99_999))))
def test_any_printed_stack_is_read_back(suffix, stack):
    lines = [
        FORMS[suffix].format(
            path=f"{name}/{stem}.{suffix}", package=name, file=f"{stem}.java", line=line, name=name
        )
        for stem, name, line in stack
    ]
    frames = find_frames("\n".join(reversed(lines) if suffix == "py" else lines))
    assert [(f.path.lstrip("/"), f.function, f.line) for f in frames] == [
        (f"{name}/{stem}.{suffix}", name, line) for stem, name, line in stack
    ]


@given(st.data(), st.sampled_from(sorted(TRACEBACKS.values())), st.text(max_size=8))
def test_a_damaged_traceback_gives_only_citable_frames(data, text, junk):
    cut = data.draw(st.integers(0, len(text)))
    damaged = text[:cut] + junk + text[cut + 3 :]
    for frame in find_frames(damaged) + find_mentions(damaged):
        assert frame.path
        assert frame.line is None or frame.line > 0


def test_the_root_cause_of_a_jvm_chain_comes_first():
    text = "a.Wrapped\n\tat a.Api.get(Api.kt:9)\nCaused by: a.Root\n\tat a.Db.read(Db.scala:3)"
    assert [frame.path for frame in find_frames(text)] == ["a/Db.scala", "a/Api.kt"]


def test_the_root_cause_of_a_python_chain_comes_first():
    text = (
        f"{TRACEBACKS['python']}\n\nDuring handling of the above exception, another occurred:\n\n"
        'Traceback (most recent call last):\n  File "C:\\app\\api.py", line 9, in get\nOSError'
    )
    assert [frame.function for frame in find_frames(text)] == ["rate", "quote", "get"]
    assert find_frames(text)[-1].path == "C:/app/api.py"


def test_a_loggers_caller_is_a_mention():
    assert Frame("store/cart.go", 41) in find_mentions("level=error caller=store/cart.go:41 boom")


@pytest.mark.parametrize(
    ("seen", "tracked"),
    [
        ("/srv/releases/7/shop/utils.py", "src/shop/utils.py"),
        ("/venv/lib/python3.12/site-packages/shop/utils.py", "src/shop/utils.py"),
        ("/venv/lib/python3.12/site-packages/requests/utils.py", None),
        ("/usr/lib/python3.12/utils.py", None),
        ("/srv/app/admin/utils.py", "src/admin/utils.py"),
        ("/srv/app/dist/cart.js", "src/cart.ts"),
        ("/srv/app/node_modules/other/cart.js", None),
        ("/go/pkg/mod/example.com/shop@v1.2.0/tree.go", "tree.go"),
        ("/go/pkg/mod/example.com/router@v1.2.0/tree.go", None),
        ("shop/Rates.java", "src/main/java/shop/Rates.java"),
        ("vendor/Rates.java", None),
        ("/srv/app/node_modules/shop/lib/labels.js", "src/labels.js"),
        ("/opt/go/1.22/libexec/src/net/http/tree.go", None),
        ("net/http/tree.go", None),
        ("/go/src/app/tree.go", "tree.go"),
        ("/venv/site-packages/single.py", "single.py"),
        ("/srv/vendor/acme/shop/src/Uri.php", "src/Uri.php"),
        ("/srv/vendor/acme/other/src/Uri.php", None),
        ("/.cargo/registry/src/index-6f17/shop-1.2.0/src/lib.rs", "src/lib.rs"),
        ("/rustc/5980761/library/core/src/lib.rs", None),
        ("Shop/Api/Cart.cs", "src/Shop.Api/Cart.cs"),
        ("System/Cart.cs", None),
    ],
)
def test_a_servers_path_maps_to_our_file_and_a_dependencys_does_not(seen, tracked):
    files = "src/shop/utils.py src/admin/utils.py src/cart.ts tree.go src/main/java/shop/Rates.java"
    files += " src/labels.js single.py src/Uri.php src/lib.rs src/Shop.Api/Cart.cs"
    assert PathIndex(files.split()).resolve(seen, frozenset({"shop"})) == tracked
