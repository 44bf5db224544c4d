"""Why a job is held up or did not finish, and what to do about it.

A job stores its cause's code, beside an outcome that has the particulars. The remedies are for a
coordinator, so none names a command.
"""

from typing import NamedTuple

from pilots.github import errors as github
from pilots.lib.errors import Aborted, CheckFailed, GraftError


class Incomplete(Aborted):
    """The job ran to its end, but GitHub withheld part of what it asked for."""


class LiveTestFailed(CheckFailed):
    """GitHub did not answer some of the kinds of query that the live doctor sent."""


class Cause(NamedTuple):
    code: str
    remedy: str
    blocks_github: bool = False
    """Whether it blocks all of a team's requests. If so, a later good sync shows it is fixed."""
    retry_helps: bool = True


RATE_LIMIT = Cause("rate_limit", "Nothing: the limit ends by itself.", blocks_github=True)
UNAVAILABLE = Cause(
    "github_unavailable",
    "If GitHub reports an outage, wait for its end. If not, have an operator check the server's "
    "network, proxy and GITHUB_API_URL.",
    blocks_github=True,
)
CREDENTIALS = Cause(
    "credentials",
    "Have an operator set the App's id and a current private key, and check the server's clock.",
    blocks_github=True,
)
PERMISSION = Cause(
    "permission",
    "Add the permission in the App's settings, and have an owner of the organisation accept it.",
    blocks_github=True,
)
IP_ALLOW_LIST = Cause(
    "ip_allow_list",
    "Have an owner of the organisation add this server's public address to its IP allow list.",
    blocks_github=True,
)
SUSPENDED = Cause("suspended", "Have an owner unsuspend the App on GitHub.", blocks_github=True)
UNINSTALLED = Cause(
    "uninstalled",
    "To go on, install the App again and enrol the new installation.",
    retry_helps=False,
)
REFUSED = Cause(
    "refused",
    "Have an owner of the organisation check the App's access. “Test GitHub”, on the team's page, "
    "shows which requests are refused.",
    blocks_github=True,
)
INCOMPLETE = Cause(
    "incomplete",
    "If GitHub refused, have an owner check the App's access to those repositories. If it was "
    "slow, a later try often succeeds.",
)
NOT_TAKING_PART = Cause("not_taking_part", "Nothing.", retry_helps=False)
WORKER_STOPPED = Cause(
    "worker_stopped", "If it keeps happening, have an operator check the server's memory and log."
)
STEP_TOO_LONG = Cause(
    "step_too_long",
    "If it keeps happening, have an operator check the database, and the network to GitHub.",
)
UNEXPECTED = Cause(
    "unexpected", "If it keeps happening, have an operator report it, with the server's log."
)
OTHER = Cause("other", "Mend what the cause names. A setting or a file needs an operator.")

_BY_ERROR: dict[type, Cause] = {
    Incomplete: INCOMPLETE,
    github.RateLimited: RATE_LIMIT,
    github.Unavailable: UNAVAILABLE,
    github.OutOfTime: UNAVAILABLE,
    github.TimedOut: UNAVAILABLE,
    github.NewTokenRefused: UNAVAILABLE,
    github.BadCredentials: CREDENTIALS,
    github.MissingPermission: PERMISSION,
    github.AddressBlocked: IP_ALLOW_LIST,
    github.Suspended: SUSPENDED,
    github.InstallationGone: UNINSTALLED,
    github.BudgetSpent: Cause(
        "request_limit", "Ask again for fewer days, or with a higher limit.", retry_helps=False
    ),
    github.QueryRejected: Cause(
        "query_rejected",
        "This GitHub may be too old for Graft. Run “Test GitHub” on the team's page, and have an "
        "operator report its result.",
        blocks_github=True,
    ),
    LiveTestFailed: Cause(
        "live_test", "Mend what its report names, or paste it into a bug report."
    ),
    github.GitHubError: REFUSED,
    GraftError: OTHER,
}
_BY_CODE = {
    cause.code: cause
    for cause in (*_BY_ERROR.values(), NOT_TAKING_PART, WORKER_STOPPED, STEP_TOO_LONG, UNEXPECTED)
}


def cause_of(error: GraftError) -> Cause:
    return next(_BY_ERROR[kind] for kind in type(error).__mro__ if kind in _BY_ERROR)


def cause_named(code: str) -> Cause:
    """The cause with this code. A job that failed before causes were stored has none."""
    return _BY_CODE.get(code, OTHER)


def codes_that_block_github() -> list[str]:
    return [code for code, cause in _BY_CODE.items() if cause.blocks_github]
