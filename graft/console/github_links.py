"""Links to GitHub's website."""

import secrets
from urllib.parse import quote, urlencode, urlsplit

from django.conf import settings

from gate.audit.models import AuditItem
from pilots.github.permissions import READ_PERMISSIONS
from pilots.models import Finding, Repository

EVENTS = (
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "pull_request_review_thread",
    "issue_comment",
    "repository",
    "installation_target",
)


def site_url() -> str:
    """Derive the site from the API URL: `HOST/api/v3` on Enterprise Server, else `api.HOST`."""
    api = urlsplit(settings.GITHUB_API_URL)
    return f"{api.scheme}://{api.netloc if api.path else api.netloc.removeprefix('api.')}"


def pull_request_url(repository: Repository, number: int) -> str | None:
    """Link to a pull request. None for a made-up team, whose name on GitHub may be a stranger's."""
    if repository.installation.made_up:
        return None
    return f"{site_url()}/{quote(repository.full_name)}/pull/{number}"


def thread_url(finding: Finding | AuditItem) -> str | None:
    """Link to a finding's thread, or to its pull request if the key is no comment's id."""
    url = pull_request_url(finding.change.repository, finding.change.number)
    return f"{url}#discussion_r{finding.key}" if url and finding.key.isdecimal() else url


def registration_url(console_url: str, organisation: str = "") -> str:
    """Link to GitHub's form for a new App, prefilled with only the permissions that we need.

    The App will belong to the organisation, or else to whoever follows the link.
    """
    choices: dict[str, object] = {
        # A name must be unique across GitHub, and at most 34 characters long.
        "name": f"Graft pilot console {secrets.token_hex(4)}",
        "url": settings.GRAFT_PUBLIC_URL or console_url,
        # A private App can be installed only on the account that owns it, and a pilot needs two.
        "public": "true",
        **dict.fromkeys(READ_PERMISSIONS, "read"),
        "webhook_active": "true" if settings.GRAFT_PUBLIC_URL else "false",
    }
    if settings.GRAFT_PUBLIC_URL:
        choices["webhook_url"] = f"{settings.GRAFT_PUBLIC_URL}/webhooks/github"
        choices["events[]"] = EVENTS
    owner = f"/organizations/{quote(organisation, safe='')}" if organisation else ""
    return f"{site_url()}{owner}/settings/apps/new?{urlencode(choices, doseq=True)}"
