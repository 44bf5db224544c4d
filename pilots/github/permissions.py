"""The read permissions that the App needs."""

from collections.abc import Iterable, Mapping

from pilots.github.errors import MissingPermission

READ_PERMISSIONS = {
    "metadata": "Metadata",
    "pull_requests": "Pull requests",
    "issues": "Issues",
    "contents": "Contents",
    "members": "Members",
}
"""Each permission's key in the API, and its name on the App's settings page."""


def missing_permissions(
    granted: Mapping[str, str], needed: Iterable[str] = READ_PERMISSIONS
) -> list[str]:
    """The names of the needed permissions that are not granted. Any level includes read."""
    return [READ_PERMISSIONS[key] for key in needed if key not in granted]


def require_permissions(granted: Mapping[str, str], needed: Iterable[str]) -> None:
    if missing := missing_permissions(granted, needed):
        raise MissingPermission(
            f"the App lacks read access to {', '.join(missing)}: add it in the App's settings, "
            "and have the installation's owner accept the change"
        )
