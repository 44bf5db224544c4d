"""Card sources that the release's fixtures do not hold become the right bots."""

from django.core.management import call_command
from django.db import connection

from graft.models import Token
from pilots.models import Bot, Card
from tests.support.released import released_database


def test_cards_stay_with_the_account_that_posted_them(django_db_blocker, tmp_path):
    """An import gave team 1 another account, and nobody chose what becomes of its cards."""
    with django_db_blocker.unblock(), released_database(tmp_path):
        with connection.cursor() as cursor:
            cursor.execute(
                "UPDATE pilots_cardsource SET login = 'lint[bot]', marker = 'lint card' "
                "WHERE installation_id = 1"
            )
            cursor.execute("UPDATE graft_token SET scope = 'ingest', installation_id = 3")
        call_command("migrate", verbosity=0)

        bots = Bot.objects.filter(installation=1)
        assert list(bots.values_list("name", "needs_backfill")) == [
            ("coderabbit", False),
            ("lint", True),
        ]
        assert set(Card.objects.filter(bot__in=bots).values_list("bot__name")) == {("coderabbit",)}
        assert set(Token.objects.values_list("bot__installation", "bot__name")) == {(3, "unnamed")}
