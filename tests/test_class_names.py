"""A class's name means one thing, so that a search for it finds one class."""

import re
from collections import defaultdict

from tests.support.processes import ROOT

NAMED_BY_DJANGO = {"Command", "Media", "Meta", "Migration"}
PACKAGES = ("gate", "graft", "incidents", "metrics", "pilots")
SOURCE = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]


def test_no_class_name_is_used_twice():
    files = defaultdict(list)
    for path in SOURCE:
        for name in re.findall(r"^ *class _*(\w+)[(:]", path.read_text(), re.MULTILINE):
            files[name].append(str(path.relative_to(ROOT)))
    repeated = {name: paths for name, paths in files.items() if len(paths) > 1}
    assert "Command" in repeated
    assert {name: repeated[name] for name in repeated.keys() - NAMED_BY_DJANGO} == {}


def test_no_type_alias_has_the_name_of_a_class():
    source = "".join(path.read_text() for path in SOURCE)
    classes = set(re.findall(r"^class (\w+)", source, re.MULTILINE))
    aliases = set(re.findall(r"^([A-Z][a-z]\w*) = ", source, re.MULTILINE))
    assert "Id" in aliases
    assert aliases & classes == set()
