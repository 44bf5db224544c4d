"""Preparing a clone, against cloning everything and pruning what came later."""

import itertools
import random

from incidents.replay.repository import open_repository
from tests.support.measure import cost_of_call, same_on_any_database, scaled
from tests.support.replay import git

TARGET = 2 / 3


def long_history(folder, commits):
    """300 files, two edited in each commit, with a tag on every fiftieth."""
    chance = random.Random(1)

    def line():
        return f"    value_{chance.randrange(999)} = compute({chance.getrandbits(40):#x})\n"

    files = {f"src/part_{n % 20}/file_{n}.py": [line() for _ in range(200)] for n in range(300)}
    stream = []
    for n in range(commits):
        stream.append(f"commit refs/heads/main\ncommitter A <a@example.com> {n} +0000\ndata 1\nx\n")
        for path in chance.sample(sorted(files), 2) if n else files:
            files[path][chance.randrange(200)] = line()
            text = "".join(files[path])
            stream.append(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n")
        if n % 50 == 0:
            stream.append(f"reset refs/tags/v{n}\nfrom refs/heads/main\n")
    folder.mkdir()
    git(folder, "init", "--quiet", "--bare", "--initial-branch=main")
    git(folder, "fast-import", "--quiet", stdin="".join(stream))
    git(folder, "repack", "-adfq")
    return folder


def clone_and_prune(source, commit, target):
    git(source, "clone", "--quiet", "--no-local", "--no-checkout", ".", target)
    git(target, "checkout", "--quiet", "--detach", commit)
    git(target, "remote", "remove", "origin")
    later = git(target, "for-each-ref", f"--no-merged={commit}", "--format=delete %(refname)")
    git(target, "update-ref", "--stdin", stdin=later + "\n")
    git(target, "reflog", "expire", "--expire=now", "--all")
    git(target, "gc", "--quiet", "--prune=now")


@same_on_any_database
def test_preparing_a_clone_beats_cloning_and_pruning(db, tmp_path, figures):
    commits = max(scaled(5000), 100)
    source = long_history(tmp_path / "source", commits)
    commit = git(source, "rev-parse", f"main~{commits // 5}")
    repository = open_repository(source)
    targets = (tmp_path / f"clone-{n}" for n in itertools.count())

    usual = cost_of_call(lambda: clone_and_prune(source, commit, next(targets)))
    ours = cost_of_call(lambda: repository.clone(commit, next(targets)))

    ratio = ours.seconds / usual.seconds
    size = f"{commits:,} commits"
    figures("git clone --no-local, then pruning", size, usual)
    figures("replay: prepare a clone", size, ours, f"{ratio:.2f} of that; at most {TARGET:.2f}")
    assert git(tmp_path / "clone-5", "rev-list", "--all") == git(source, "rev-list", commit)
    assert ratio <= TARGET
