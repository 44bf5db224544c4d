"""Deliveries and a bot's events for several teams, sent as impatient clients would."""

import hmac
import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Event

import requests
from django.db.models import Count

from graft.models import TokenScope
from graft.tokens import create_token
from pilots.models import Card, Change, Delivery, Installation, Job, Reviewer, Spend, Vote
from tests.support import rows
from tests.support.github.server import WEBHOOK_SECRET
from tests.support.processes import eventually

TEAMS = (1, 2, 3)
PULLS_A_TEAM = 15


class Traffic:
    """A team's id is also its repository's. Each pull request has one row of each kind."""

    def __init__(self, github):
        self.tokens = {}
        self.answers = []
        """The path, team, number and status of each request that was answered."""
        self.stop = Event()
        for team in TEAMS:
            name = f"team{team}"
            rows.load(rows.installation(team, name), rows.repository(team, team, f"{name}/api"))
            stored = Installation.objects.get(pk=team)
            self.tokens[team] = create_token("bot", TokenScope.INGEST, stored).secret
            repository = github.team(team, name).repository(team)
            reviewer = repository.member("reviewer", id=rows.REVIEWER)
            for _ in range(PULLS_A_TEAM):
                repository.pull().review(reviewer)

    @contextmanager
    def flowing(self, *servers):
        """Send everything to each server. The block begins once a quarter has been answered."""
        sends = [
            (server.url, request, team, number)
            for number in range(1, PULLS_A_TEAM + 1)
            for team in TEAMS
            for request in (self._delivery, self._events)
            for server in servers
        ]
        with ThreadPoolExecutor(6) as pool:
            sent = pool.map(self._send, *zip(*sends, strict=True))
            try:
                eventually(lambda: len(self.answers) > len(sends) / 4)
                yield
                eventually(lambda: sum(a[-1] < 500 for a in self.answers) == len(sends))
            finally:
                self.stop.set()
            list(sent)

    def statuses(self, teams=TEAMS):
        return {status for _, team, _, status in self.answers if team in teams}

    def assert_stored_once(self, teams=TEAMS):
        eventually(lambda: not Job.objects.filter(finished_at=None).exists())
        assert list(Job.objects.exclude(state="done").values_list("outcome")) == []
        assert not Change.objects.exclude(read_due_at=None, author_id=rows.AUTHOR).exists()
        assert not Reviewer.objects.filter(verified=False).exists()
        for model, team in {
            Delivery: "installation",
            Change: "repository",
            Reviewer: "change__repository",
            Card: "change__repository",
            Spend: "change__repository",
            Vote: "card__change__repository",
        }.items():
            counts = dict(model.objects.values_list(team).annotate(Count("pk")))
            assert counts == dict.fromkeys(teams, PULLS_A_TEAM), model
        assert max(Counter(answer for answer in self.answers if answer[-1] == 202).values()) == 1

    def _send(self, url, request, team, number):
        """Try until it is answered, and never after: what was acknowledged must be kept."""
        path, headers, body = request(team, number)
        headers["Content-Type"] = "application/json"
        while not self.stop.is_set():
            with suppress(requests.RequestException):
                status = requests.post(url + path, body, headers=headers, timeout=60).status_code
                self.answers.append((path, team, number, status))
                if status < 500:
                    return
            time.sleep(0.2)

    def _delivery(self, team, number):
        named = {"installation": {"id": team}, "repository": {"id": team}}
        body = json.dumps(named | {"pull_request": {"number": number}}).encode()
        digest = hmac.digest(WEBHOOK_SECRET.encode(), body, "sha256").hex()
        headers = {
            "X-GitHub-Event": "pull_request",
            "X-GitHub-Delivery": f"{team}-{number}",
            "X-Hub-Signature-256": f"sha256={digest}",
        }
        return "/webhooks/github", headers, body

    def _events(self, team, number):
        pull = {"repository": team, "number": number}
        events = [rows.card(**pull), rows.spend(**pull), rows.vote(**pull, source="button")]
        headers = {"Authorization": f"Bearer {self.tokens[team]}"}
        return "/api/v1/events", headers, json.dumps({"events": events})
