"""A small repository with a bug and its fix, and packs about it."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

CAUSE = "The rounding change dropped a penny."
KNOWN = f"cause: {CAUSE}\noutcome: DIAGNOSED\nclass: code\ncites: [src/money.py]\n"
RIGHT = {
    "outcome": "DIAGNOSED",
    "class": "code",
    "cause": "It rounds down.",
    "files": [{"path": "src/money.py"}],
}
WRONG = {"outcome": "NOT_CODE_ISSUE", "cause": "The weather."}
FIX = "remedy-by-rounding-half-even"
NAME = "2026-03-lost-penny"

_ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{
        f"GIT_{role}_{key}": value
        for role in ("AUTHOR", "COMMITTER")
        # One time for every commit, so that nothing can pass by cutting at a date.
        for key, value in [("NAME", "A"), ("EMAIL", "a@example.com"), ("DATE", "1770000000 +0000")]
    },
}


def git(folder, *arguments, stdin=None):
    command = ["git", "-C", folder, *arguments]
    return subprocess.check_output(command, env=_ENVIRONMENT, input=stdin, text=True).strip()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def commit(repository, message, files):
    write(repository, files)
    git(repository, "add", "--all")
    git(repository, "commit", "--quiet", "--message", message)


def make_repository(folder, *options):
    """`v1` works, `v2` has the bug, and the fix is reachable in every way that git has."""
    folder.mkdir()
    git(folder, "init", "--quiet", "--template=", "--initial-branch=main", *options)
    commit(folder, "Start", {"src/money.py": "round(x)\n", "src/initech/api.py": "# Initech\n"})
    git(folder, "tag", "v1")
    commit(folder, "Speed up", {"src/money.py": "int(x)\n"})
    git(folder, "tag", "v2", "--message", f"Broken: see {FIX}")
    git(folder, "tag", f"incident/{NAME}")
    git(folder, "branch", "release/2")
    commit(folder, FIX, {"src/money.py": f"round(x)  # {FIX}\n"})
    git(folder, "tag", f"v3-{FIX}", "--message", FIX)
    git(folder, "update-ref", f"refs/remotes/origin/{FIX}", "HEAD")
    git(folder, "update-ref", "ORIG_HEAD", "HEAD")
    git(folder, "notes", "add", "--message", FIX, "v2^{commit}")
    git(folder, "replace", "v1", "HEAD")
    git(folder, "remote", "add", "origin", str(folder))
    # The old file is now stored as a change to the fixed one, if git finds that smaller.
    git(folder, "repack", "-adq")
    return folder


def add_incident(pack, name=NAME, *, revision="v2", known=KNOWN, bundle=None):
    files = {"revision": f"{revision}\n", "known-cause.yaml": known}
    evidence = bundle or {"app.log": "ERROR total is a penny short\n"}
    write(pack / name, files | {f"bundle/{path}": text for path, text in evidence.items()})
    return pack / name


def files_under(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def filing(report):
    """A shell command that files this report."""
    return f'printf %s {shlex.quote(json.dumps(report))} > "$GRAFT_REPORT_PATH"'


def python(code):
    return shlex.join([sys.executable, "-S", "-c", code])
