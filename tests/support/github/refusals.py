"""Refusals, in GitHub's own words."""

from tests.support.github.protocol import Reply

_ALLOW_LIST = (
    "Although you appear to have the correct authorization credentials, the `acme` organization "
    "has an IP allow list enabled, and your IP address is not permitted to access this resource."
)
IP_ALLOW_LIST = Reply(403, {"message": _ALLOW_LIST})
IP_ALLOW_LIST_IN_GRAPHQL = Reply(
    200,
    {
        "data": {"item0": None},
        "errors": [{"type": "FORBIDDEN", "path": ["item0"], "message": _ALLOW_LIST}],
    },
)
NOT_ACCESSIBLE = Reply(403, {"message": "Resource not accessible by integration"})
BAD_CREDENTIALS = Reply(401, {"message": "Bad credentials"})
