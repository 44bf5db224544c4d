"""Random histories against a plain reading of the rules for votes. `HISTORIES=200` tries more."""

import os
import random
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

import pytest

from pilots.github.errors import GitHubError
from pilots.models import Change, Display, Vote
from pilots.sync import operations
from pilots.sync.read_queue import request_reads
from tests.support import rows
from tests.support.github.protocol import Reply
from tests.support.github.server import HANG_UP, secondary_limit
from tests.support.live import CARD, FAILED, WORKING, ago, card_source

SEEDS = int(os.environ.get("HISTORIES", "4"))
STEPS = 90
TEXTS = {CARD: "ok", FAILED: "unavailable", WORKING: "pending", "Thanks": None}
VERDICTS = {"THUMBS_UP": "up", "THUMBS_DOWN": "down"}


@dataclass
class Watched:
    """One of the bot's comments: what it really showed, and what the console should hold of it."""

    comment: object
    shown: dict
    """The status of each of the bot's revisions, by its time."""
    erased: set = field(default_factory=set)
    displays: dict = field(default_factory=dict)
    votes: dict = field(default_factory=dict)
    """The card's time, by the reaction."""

    def poll(self):
        for at, status in self.shown.items():
            status = None if at in self.erased else status
            if at not in self.displays and (status or any(t < at for t in self.displays)):
                self.displays[at] = status or "pending"
        for thumb, card in list(self.votes.items()):
            if thumb not in self.comment.reactions and card == max(self.displays):
                del self.votes[thumb]
        for thumb in self.comment.reactions:
            card = max((at for at in self.displays if at <= thumb.created_at), default=None)
            if card and self.displays[card] != "pending" and not thumb.user.deleted:
                self.votes[thumb] = card


class History:
    def __init__(self, seed, github, api, bot):
        self.random, self.github, self.api, self.bot = random.Random(seed), github, api, bot
        self.now = ago(minutes=50)
        self.pulls = [api.pull(at=self.now) for _ in range(2)]
        self.people = [api.member(f"user{n}") for n in range(4)]
        self.live, self.deleted = [], []
        github.page_size = self.random.choice([2, 100])

    def step(self):
        self.now += timedelta(seconds=self.random.choice([3, 20]))
        actions = {self.post: 2, self.edit: 5, self.tick: 2, self.react: 12, self.withdraw: 5}
        actions |= {self.erase: 2, self.delete: 0.5, self.rename: 1, self.leave: 0.5}
        actions |= {self.close: 0.5, self.poll: 2, self.fail: 1, self.mistype: 0.5}
        [action] = self.random.choices(list(actions), list(actions.values()))
        (action if self.live else self.post)(self.random.choice(self.live or [None]))

    def _text(self):
        [text] = self.random.choices(list(TEXTS), [5, 1, 2, 1])
        return f"{text} {self.now}", TEXTS[text]

    def post(self, _):
        (text, status), pull = self._text(), self.random.choice(self.pulls)
        pull.comment(self.people[0], f"> {text}", self.now).react(self.people[1], at=self.now)
        if self.random.random() < 0.3:
            comment = pull.review(self.bot, "COMMENTED", self.now, text)
        else:
            comment = pull.comment(self.bot, text, self.now)
        self.live.append(Watched(comment, {self.now: status}))

    def edit(self, watched):
        text, watched.shown[self.now] = self._text()
        watched.comment.edit(text, self.now)

    def tick(self, watched):
        if CARD in watched.comment.body:
            person = self.random.choice(self.people)
            watched.comment.edit(f"{watched.comment.body} [x]", self.now, by=person)

    def react(self, watched):
        user, thumb = self.random.choice(self.people), self.random.choice(list(VERDICTS))
        if all((r.user, r.content) != (user, thumb) for r in watched.comment.reactions):
            watched.comment.react(user, thumb, self.now)

    def withdraw(self, watched):
        if thumbs := [r for r in watched.comment.reactions if not r.user.deleted]:
            watched.comment.reactions.remove(self.random.choice(thumbs))

    def erase(self, watched):
        """Only a revision that the console has seen, as a poll that fails may see one or not."""
        for edit in watched.comment.edits[:-1]:
            if edit.edited_at in watched.displays and self.random.random() < 0.5:
                edit.erase()
                watched.erased.add(edit.edited_at)

    def delete(self, watched):
        if watched.comment in watched.comment.pull.comments:
            watched.comment.pull.comments.remove(watched.comment)
            self.live.remove(watched)
            self.deleted.append(watched)

    def rename(self, _):
        first, second = self.random.sample(self.people, 2)
        first.login, second.login = second.login, first.login
        self.api.rename(f"acme/api-{self.now:%H%M%S}")
        if any(watched.displays for watched in self.live):
            self.bot.login = f"lint-{self.now:%H%M%S}"

    def leave(self, _):
        self.people.pop(0).deleted = True
        self.people.append(self.api.member(f"user-{self.now:%H%M%S}"))

    def close(self, watched):
        watched.comment.pull.close(self.now)

    def fail(self, _):
        """A poll that is cut off, and then one that is not."""
        fault = self.random.choice(
            [Reply(500), Reply(502), HANG_UP, Reply(401), secondary_limit(1)]
        )
        times = self.random.choice([1, 5, 99])
        self.github.fail(fault, times=times, after=self.random.randrange(6))
        before = stored_votes()
        with suppress(GitHubError):
            self._read()
        after = stored_votes()
        self.github.faults.clear()
        self.poll()
        assert before & stored_votes() <= after <= before | stored_votes()

    def mistype(self, _):
        """An edit of the markers that is polled, and then undone."""
        slip = self.random.choice([{"marker": "typo"}, {"pending_markers": ["lint"]}])
        self.poll()
        if not any(watched.erased for watched in self.live) or "marker" in slip:
            login = f"{self.bot.login}[bot]"
            rows.load(card_source(login=login, **slip))
            self._read()
            rows.load(card_source(login=login))
            self.poll()

    def _read(self):
        operation = self.random.choice([operations.sweep, operations.sync, operations.read_queued])
        if operation is not operations.sweep:
            request_reads(rows.TEAM, [(10, pull.number) for pull in self.pulls])
        operations.perform(operation, rows.TEAM)

    def poll(self, _=None):
        self._read()
        for watched in self.live:
            watched.poll()
        everything = [*self.live, *self.deleted]
        assert set(Display.objects.values_list("comment_id", "shown_at", "status")) == {
            (watched.comment.full_database_id, *display)
            for watched in everything
            for display in watched.displays.items()
        }
        assert stored_votes() == {
            (card, w.displays[card], r.user.database_id, r.created_at, VERDICTS[r.content])
            for w in everything
            for r, card in w.votes.items()
        }


def stored_votes():
    columns = "card__created_at", "card__status", "user_id", "voted_at", "verdict"
    votes = list(Vote.objects.values_list(*columns))
    assert len(votes) == len(set(votes))
    return set(votes)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_stored_cards_and_votes_are_those_of_the_rules(github, api, bot, sync, seed):
    history = History(seed, github, api, bot)
    sync()
    for _ in range(STEPS):
        history.step()
    history.poll()

    assert Change.objects.count() == 2
