"""Collect what GitHub refused or failed to return during an operation, for its job's outcome."""

from pydantic import BaseModel

from pilots.lib.wording import MOST_NAMED, counted

PULL_REQUEST, REPOSITORY, ROLE = "pull request", "repository", "reviewer's role"


class _Group(BaseModel):
    noun: str
    reason: str
    count: int = 0
    names: list[str] = []
    has_more: bool = False

    def __str__(self) -> str:
        plural = "repositories" if self.noun == REPOSITORY else f"{self.noun}s"
        names = ", ".join(self.names) + (" and more" if self.has_more else "")
        where = f"in {names}" if self.noun == ROLE else names
        return f"{counted(self.count, self.noun, plural)} ({where}): {self.reason}"


class Withheld(BaseModel):
    """Counts by reason, each with its first few names. Only repositories are named, not people."""

    groups: list[_Group] = []

    def add(self, noun: str, name: str, reason: object, count: int = 1) -> None:
        key = noun, str(reason)
        group = next((each for each in self.groups if (each.noun, each.reason) == key), None)
        if group is None:
            self.groups.append(group := _Group(noun=noun, reason=str(reason)))
        group.count += count
        if name in group.names:
            return
        if len(group.names) < MOST_NAMED:
            group.names.append(name)
        else:
            group.has_more = True

    def __bool__(self) -> bool:
        return bool(self.groups)

    def __str__(self) -> str:
        return f"could not read {'; '.join(map(str, self.groups[:MOST_NAMED]))}"
