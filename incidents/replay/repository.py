"""The user's repository, which is only read, and clones of it that end at a revision."""

import os
from dataclasses import dataclass
from pathlib import Path

from incidents.replay.git import GitError, git, git_bytes, git_environment
from pilots.lib.errors import UsageError


@dataclass(frozen=True)
class GitRepository:
    git_dir: Path
    common_dir: Path
    """The `git_dir` that holds the objects. They differ in a linked work tree."""
    folders: tuple[Path, ...]
    """Every folder that belongs to it: its work trees and `common_dir`."""
    object_format: str

    def git(self, *arguments: str, ok: tuple[int, ...] = (0,)) -> str:
        # A graft could make a later commit look like an ancestor.
        environment = git_environment() | {"GIT_GRAFT_FILE": os.devnull}
        output = git_bytes(self.git_dir, "--git-dir=.", *arguments, ok=ok, environment=environment)
        return os.fsdecode(output).removesuffix("\n")

    def holds(self, path: Path) -> bool:
        return any(is_inside(path, folder) for folder in self.folders)

    def resolve(self, revision: str) -> str:
        """The id of the commit that a checked revision names."""
        try:
            return self.git("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")
        except GitError:
            pattern = f"refs/remotes/*/{revision}"
            remote = self.git("for-each-ref", "--count=1", "--format=%(refname:short)", pattern)
            hint = remote and f", though {remote} is"
            raise UsageError(f"revision {revision} is not in the repository{hint}") from None

    @property
    def is_partial(self) -> bool:
        """Cloned with `--filter`, so that old files are fetched on demand. We never ask."""
        return any(self.common_dir.glob("objects/pack/*.promisor"))

    def clone(self, commit: str, target: Path, *, without_tags_naming: str = "") -> None:
        """Make `target` a checkout of `commit`, with its ancestors, their tags and nothing else.

        Cloning and pruning would leave our path in the reflogs and later ids in `ORIG_HEAD`.
        Here nothing later is ever copied.
        """
        target.mkdir()
        git(target, "init", "--quiet", "--template=", f"--object-format={self.object_format}")
        dot_git = target / ".git"
        history = set(self.git("rev-list", commit, "--").split())
        if cut_off := history & self._shallow_commits():
            (dot_git / "shallow").write_text("".join(f"{each}\n" for each in sorted(cut_off)))

        # Packing in the clone, with our objects on loan, writes nothing on our side and spares
        # the second pass over every object that a fetch makes. No window: no search for deltas.
        loan = dot_git / "objects/info/alternates"
        loan.write_bytes(os.fsencode(self.common_dir / "objects") + b"\n")
        git(
            target,
            *("-c", "core.fsync=none", "pack-objects", "--quiet", "--revs", "--window=0"),
            *("--compression=1", "--delta-base-offset", ".git/objects/pack/pack"),
            stdin=f"{commit}\n",
        )
        loan.unlink()

        refs = {"refs/heads/main": commit} | {
            name: tagged
            for name, tagged in self._tags().items()
            if tagged in history and not _names(name, without_tags_naming)
        }
        lines = "".join(f"{refs[name]} {name}\n" for name in refs)
        (dot_git / "packed-refs").write_bytes(os.fsencode(lines))
        (dot_git / "HEAD").write_text("ref: refs/heads/main\n")
        git(target, "read-tree", "--reset", "-u", "HEAD")

    def _shallow_commits(self) -> set[str]:
        path = self.common_dir / "shallow"
        return set(path.read_text().split()) if path.exists() else set()

    def _tags(self) -> dict[str, str]:
        """What each tag leads to. An annotated tag's own object, with its message, is left out."""
        listing = self.git("show-ref", "--tags", "--dereference", ok=(0, 1))
        pairs = (line.split(" ", 1) for line in listing.split("\n") if line)
        return {name.removesuffix("^{}"): target for target, name in pairs}


def open_repository(path: Path) -> GitRepository:
    # The one call that sees the user's configuration, so that their `safe.directory` decides.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith("GIT_CONFIG")
    }

    def ask(*arguments: str) -> list[str]:
        output = git_bytes(path, *arguments, environment=environment | {"LC_ALL": "C"})
        return os.fsdecode(output).removesuffix("\n").split("\n")

    try:
        object_format, git_dir, common_dir, in_tree = ask(
            *("rev-parse", "--show-object-format", "--path-format=absolute"),
            *("--git-dir", "--git-common-dir", "--is-inside-work-tree"),
        )
        trees = ask("rev-parse", "--show-toplevel") if in_tree == "true" else []
        listing = ask("worktree", "list", "--porcelain")
    except GitError as error:
        raise UsageError(f"cannot use {path} as the repository (--repository): {error}") from None
    except ValueError:
        raise UsageError("incident replay needs git 2.31 or newer") from None
    trees += [line.removeprefix("worktree ") for line in listing if line.startswith("worktree ")]
    folders = dict.fromkeys(Path(folder).resolve() for folder in (*trees, common_dir))
    return GitRepository(Path(git_dir), Path(common_dir), tuple(folders), object_format)


def is_inside(path: Path, folder: Path) -> bool:
    """Whether `path`, which need not exist, is `folder` or under it once links are followed."""
    real = Path(os.path.realpath(path))
    # By identity, since two spellings may be one folder where letter case is ignored.
    return folder.exists() and any(
        each.exists() and each.samefile(folder) for each in (real, *real.parents)
    )


def _names(tag: str, incident: str) -> bool:
    """A name such as `2` is part of many a release's tag by chance, so it must stand alone."""
    tag, incident = tag.removeprefix("refs/tags/").lower(), incident.lower()
    return incident in tag.split("/") or (len(incident) >= 8 and incident in tag)
