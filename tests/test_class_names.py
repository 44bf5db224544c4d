"""A class's name means one thing, so that a search for it finds one class."""

import re
from collections import defaultdict

from tests.support.processes import ROOT

NAMED_BY_DJANGO = {"Command", "Media", "Meta", "Migration"}


def test_no_class_name_is_used_twice():
    files = defaultdict(list)
    for package in ("gate", "graft", "incidents", "metrics", "pilots"):
        for path in (ROOT / package).rglob("*.py"):
            for name in re.findall(r"^ *class _*(\w+)[(:]", path.read_text(), re.MULTILINE):
                files[name].append(str(path.relative_to(ROOT)))
    repeated = {name: paths for name, paths in files.items() if len(paths) > 1}
    assert "Command" in repeated
    assert {name: repeated[name] for name in repeated.keys() - NAMED_BY_DJANGO} == {}
