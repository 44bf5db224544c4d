import subprocess
from itertools import product

import pytest

from pilots.policy.globs import matches

NAMES = ["docs", "a.md", "src", ".env"]
PATHS = ["/".join(parts) for depth in (1, 2, 3) for parts in product(NAMES, repeat=depth)]
GLOBS = """
    docs docs/ /docs /docs/ docs/* docs/** docs/*/ docs/**/ **/docs **/docs/** docs/**/*.md
    *.md /*.md docs/*.md */docs * ** */ **/ /**/ **/docs/**/ docs/**/* **/docs/ /* docs/**.md
    ?.md [a-c].md .* src/docs DOCS
"""


@pytest.mark.parametrize("glob", GLOBS.split())
def test_a_pattern_matches_the_paths_that_git_would_ignore(glob, tmp_path):
    git = ["git", "-C", tmp_path, "-c", "core.ignoreCase=false", "-c", "core.excludesFile="]
    subprocess.run([*git, "init", "--quiet", "--template="], check=True)
    (tmp_path / ".gitignore").write_text(glob)
    ignored = subprocess.run([*git, "check-ignore", *PATHS], capture_output=True, text=True).stdout
    assert [path for path in PATHS if matches([glob], path)] == ignored.split()


def test_a_line_feed_does_not_end_a_name():
    assert not matches(["*.md"], "run.md\n")
    assert matches(["*.key"], "a\nb/id.key")
