"""What `doctor --live` found. It names no host, account, repository or person."""

from typing import Literal

from pilots.lib.validation import Document

QueryStatus = Literal["OK", "FAIL", "SKIP"]


class QueryResult(Document):
    id: str
    status: QueryStatus
    requests: int = 0
    milliseconds: int = 0
    points: int | None = None
    """What GitHub charged for GraphQL. None for REST, or where it keeps no rate limit."""
    detail: str = ""

    def __str__(self) -> str:
        points = "-" if self.points is None else self.points
        figures = f"{self.requests:>8} {self.milliseconds:>6} {points:>6}"
        return f"{self.status:5}{self.id:18}{figures}  {self.detail}".rstrip()


class LiveReport(Document):
    version: str
    server: str
    """The kind of GitHub, and never its address."""
    queries: list[QueryResult]

    @property
    def failed(self) -> list[str]:
        return [query.id for query in self.queries if query.status == "FAIL"]

    def __str__(self) -> str:
        header = f"{'':5}{'query':18}requests     ms points"
        lines = [f"Graft {self.version} against {self.server}", header, *map(str, self.queries)]
        return "\n".join(lines)
