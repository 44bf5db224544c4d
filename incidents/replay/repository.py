"""Read the user's repository, and make clones of it whose history ends at a revision."""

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

    def git(self, *arguments: str, stdin: str = "", ok: tuple[int, ...] = (0,)) -> str:
        # Ignore git's grafts file, which could make a later commit look like an ancestor.
        environment = git_environment() | {"GIT_GRAFT_FILE": os.devnull}
        output = git_bytes(
            self.git_dir,
            "--git-dir=.",
            *arguments,
            stdin=os.fsencode(stdin),
            ok=ok,
            environment=environment,
        )
        return os.fsdecode(output).removesuffix("\n")

    def holds(self, path: Path) -> bool:
        return any(is_inside(path, folder) for folder in self.folders)

    def find(self, revision: str) -> str | None:
        """Return the commit id of a revision that has passed `parse_revision`, if it is here."""
        try:
            return self.git("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")
        except GitError:
            return None

    def remote_branch(self, name: str) -> str:
        """Return a remote's branch of this name, such as `origin/name`, or an empty string."""
        pattern = f"refs/remotes/*/{name}"
        return self.git("for-each-ref", "--count=1", "--format=%(refname:short)", pattern)

    def subject(self, commit: str) -> str:
        return self._describe(commit, "%s")

    def committed_at(self, commit: str) -> int:
        return int(self._describe(commit, "%ct"))

    def _describe(self, commit: str, placeholder: str) -> str:
        # Not `git log`, whose output the repository's own configuration can change.
        listing = self.git("rev-list", "-1", f"--format={placeholder}", commit, "--")
        return listing.partition("\n")[2]

    def is_branch(self, revision: str) -> bool:
        ref = self.git("rev-parse", "--verify", "--symbolic-full-name", revision)
        return bool(ref) and not ref.startswith("refs/tags/")

    def includes(self, commit: str, change: str) -> bool:
        """Whether the history of `commit` holds `change`, or a cherry-picked copy of it."""
        options = ["--right-only", "--no-merges", "--cherry-mark"]
        # Each commit that only `change` has, marked = if `commit` has a copy and otherwise +.
        ahead = self.git("rev-list", *options, f"{commit}...{change}", "--").split()
        return f"={change}" in ahead or all(each.startswith("=") for each in ahead)

    def local_sources(self) -> list[Path]:
        """The repositories on this machine that it borrows objects from, or has as remotes."""
        alternates = self.git("count-objects", "--verbose").split("\n")
        urls = self.git("config", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1)).split("\n")
        places = [line.partition(" ")[2] for line in alternates if line.startswith("alternate: ")]
        places += [line.partition(" ")[2].removeprefix("file://") for line in urls if line]
        paths = [self.folders[0] / place for place in places]
        return [
            folder
            for path in paths
            if os.path.isdir(path)  # noqa: PTH112 (`Path.is_dir` raises for a long URL)
            for folder in _folders_of_repository_at(path)
        ]

    @property
    def is_partial(self) -> bool:
        """Whether it was cloned with `--filter`, and so may lack old files. We never fetch them."""
        return any(self.common_dir.glob("objects/pack/*.promisor"))

    def clone(self, commit: str, target: Path, *, without_tags_naming: str = "") -> None:
        """Make `target` a checkout of `commit`, with its ancestors, their tags and nothing else.

        No later commit is ever copied. `git clone` and pruning would leave the source's path in
        the reflogs, and later ids in `ORIG_HEAD`.
        """
        target.mkdir()
        git(target, "init", "--quiet", "--template=", f"--object-format={self.object_format}")
        dot_git = target / ".git"
        history = set(self.git("rev-list", commit, "--").split())
        if cut_off := history & self._shallow_commits():
            (dot_git / "shallow").write_text("".join(f"{each}\n" for each in sorted(cut_off)))

        # Pack from inside the clone, reading the source through `alternates`. That writes nothing
        # to the source and skips a fetch's indexing pass. `--window=0` skips the delta search.
        alternates = dot_git / "objects/info/alternates"
        alternates.write_bytes(os.fsencode(self.common_dir / "objects") + b"\n")
        git(
            target,
            *("-c", "core.fsync=none", "pack-objects", "--quiet", "--revs", "--window=0"),
            *("--compression=1", "--delta-base-offset", ".git/objects/pack/pack"),
            stdin=f"{commit}\n",
        )
        alternates.unlink()

        refs = {"refs/heads/main": commit} | {
            name: tagged
            for name, tagged in self._tags().items()
            if tagged in history and not _names_incident(name, without_tags_naming)
        }
        lines = "".join(f"{refs[name]} {name}\n" for name in refs)
        (dot_git / "packed-refs").write_bytes(os.fsencode(lines))
        (dot_git / "HEAD").write_text("ref: refs/heads/main\n")
        git(target, "read-tree", "--reset", "-u", "HEAD")

    def _shallow_commits(self) -> set[str]:
        path = self.common_dir / "shallow"
        return set(path.read_text().split()) if path.exists() else set()

    def _tags(self) -> dict[str, str]:
        """Map each tag to its commit. Annotated tags are peeled, which drops their messages."""
        listing = self.git("show-ref", "--tags", "--dereference", ok=(0, 1))
        pairs = (line.split(" ", 1) for line in listing.split("\n") if line)
        return {name.removesuffix("^{}"): target for target, name in pairs}


def open_repository(path: Path) -> GitRepository:
    # Only these calls read the user's git configuration, so that `safe.directory` is honoured.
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


def _folders_of_repository_at(path: Path) -> tuple[Path, ...]:
    try:
        return open_repository(path).folders
    except UsageError:
        return (path,)


def is_inside(path: Path, folder: Path) -> bool:
    """Whether `path`, which need not exist, is `folder` or under it once links are followed."""
    real = Path(os.path.realpath(path))
    # Compare inodes: on a case-insensitive file system, two spellings may be one folder.
    return folder.exists() and any(
        each.exists() and each.samefile(folder) for each in (real, *real.parents)
    )


def _names_incident(tag: str, incident: str) -> bool:
    """Whether a tag holds the incident's name. A short name, such as `2`, must be a whole part."""
    tag, incident = tag.removeprefix("refs/tags/").lower(), incident.lower()
    return incident in tag.split("/") or (len(incident) >= 8 and incident in tag)
