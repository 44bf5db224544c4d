import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilots.github.pulls import Commit
from pilots.github.values import Account
from pilots.sync.provenance import author_kind

ANN = Account(id=1, login="ann")


def kind(author=ANN, body="", message="Fix", email="ann@example.com"):
    return author_kind(author, body, [Commit(message=message, author_email=email)])


@pytest.mark.parametrize(
    "sign",
    [
        {"message": "Fix\n\nGraft-Agent: claude"},
        {"body": "Why\r\n\r\ngraft-agent:codex\r\n"},
        {"author": Account(id=2, login="Copilot", is_bot=True)},
        {"author": Account(id=3, login="Robot")},
        {"email": "CursorAgent@cursor.com"},
        {"message": "Fix\r\n\r\nCo-Authored-By: Claude Opus <noreply@anthropic.com>\r\n"},
    ],
)
def test_any_one_sign_makes_it_an_agents(settings, sign):
    settings.GRAFT_AGENT_LOGINS = frozenset({"robot"})
    assert kind(**sign) == "agent"


@pytest.mark.parametrize(
    "near_miss",
    [
        {},
        {"author": None, "email": None},
        {"body": "Documents the Graft-Agent: trailer"},
        {"body": "Graft-Agent:\r\nA template that nobody filled in"},
        {"message": "Block mail from <noreply@anthropic.com>"},
        {"message": "Co-authored-by: Eve <not-noreply@anthropic.com>"},
    ],
)
def test_anything_else_is_a_persons(near_miss):
    assert kind(**near_miss) == "human"


@given(st.text(), st.text())
def test_a_trailer_is_found_whatever_surrounds_it(before, after):
    assert kind(message=f"{before}\nGraft-Agent: a\n{after}") == "agent"
