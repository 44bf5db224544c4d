"""Find a revision among the repositories that a pack spans."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from incidents.replay.repository import GitRepository, open_repository
from pilots.lib.errors import UsageError


@dataclass(frozen=True)
class Repositories:
    members: Sequence[GitRepository]

    @property
    def folders(self) -> list[Path]:
        return [folder for repository in self.members for folder in repository.folders]

    def holds(self, path: Path) -> bool:
        return any(repository.holds(path) for repository in self.members)

    def locate(self, revision: str, key: str = "revision") -> tuple[GitRepository, str]:
        """Return the first repository that has the revision, and the commit's id.

        Refuses a name, such as a tag, that means different commits in two repositories.
        Errors call the revision `key`.
        """
        found = [(each, commit) for each in self.members if (commit := each.find(revision))]
        if not found:
            where = "the repository" if len(self.members) == 1 else "any of the repositories"
            remotes = filter(None, (each.remote_branch(revision) for each in self.members))
            hint = next((f", though {remote} is" for remote in remotes), "")
            raise UsageError(f"{key} {revision} is not in {where}{hint}")
        if len({commit for _, commit in found}) > 1:
            raise UsageError(f"{key} {revision} is in more than one repository: give a commit id")
        return found[0]

    def require_unfixed(self, commit: str, fix: str) -> None:
        """Raise if `commit` already holds the fix, since its history then gives the answer."""
        _, fix_commit = self.locate(fix, "fix")
        for each in self.members:
            if each.find(commit) and each.find(fix_commit) and each.includes(commit, fix_commit):
                raise RevisionTooLate(f"the revision already holds the fix {fix_commit[:12]}")


class RevisionTooLate(UsageError):
    """The revision is later than the incident, so a score on it would mean nothing."""


def open_repositories(paths: Sequence[Path]) -> Repositories:
    """Open each path. With none, open the repository that the user is in."""
    return Repositories([open_repository(path) for path in paths or [Path()]])
