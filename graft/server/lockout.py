"""Limit the failed logins for one user name over all addresses, on top of the limit for each."""

from typing import Any

from axes.attempts import get_cool_off_threshold
from axes.handlers.database import AxesDatabaseHandler
from axes.helpers import get_client_username
from axes.models import AccessAttempt, AccessLog
from django.conf import settings
from django.db.models import Sum

MOST_FAILURES_FOR_A_NAME = 30


class LockoutHandler(AxesDatabaseHandler):
    """Locks a name out across addresses, since a proxy may let a visitor forge their address.

    An address that the user has signed in from is exempt, or anyone could lock them out.
    """

    def get_failures(self, request: Any, credentials: dict[str, Any] | None = None) -> int:
        name = get_client_username(request, credentials)
        recent = AccessAttempt.objects.filter(
            username=name, attempt_time__gte=get_cool_off_threshold(request)
        )
        everywhere = recent.aggregate(n=Sum("failures_since_start", default=0))["n"]
        known = AccessLog.objects.filter(username=name, ip_address=request.axes_ip_address)
        if everywhere >= MOST_FAILURES_FOR_A_NAME and not known.exists():
            return int(settings.AXES_FAILURE_LIMIT)
        return int(super().get_failures(request, credentials))
