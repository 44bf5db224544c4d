"""A made-up team of any size on the stand-in."""

from tests.support import rows
from tests.support.github.merges import commit_to_base, land
from tests.support.live import CARD, WORKING, ago, card_source

POLICY = "version: 1\nrules: []\n"


def large_team(github, repositories, pulls, *, reviewers=4, voted_every=1, merged_every=0):
    """Each pull request has an edited card, and two of its repository's reviewers.

    On every nth, by `voted_every`, the first of them has voted, or both if it is every one.
    """
    rows.load(rows.installation(), card_source())
    team, bot = github.team(), github.bot("lint")
    people = [github.user(f"user{n}") for n in range(reviewers)]
    made = []
    for n in range(repositories):
        repository = team.repository(10 + n, f"service{n}")
        repository.roles = dict.fromkeys(people, "write")
        commit_to_base(repository, {"graft.yaml": POLICY})
        for turn in range(pulls // repositories):
            at = ago(days=2, minutes=turn)
            pull = repository.pull(at=at)
            card = pull.comment(bot, WORKING, at)
            card.edit(CARD, ago(days=1, hours=23))
            pair = [people[(2 * turn + k) % reviewers] for k in (0, 1)]
            for person in pair:
                pull.review(person, at=at)
            if voted_every and len(made) % voted_every == 0:
                for person in pair if voted_every == 1 else pair[:1]:
                    card.react(person, "+1", ago(days=1, hours=22))
            if merged_every and len(made) % merged_every == 0:
                land(pull, ["app.py"], ago(days=1, hours=21))
            made.append(pull)
    return made
