"""Keep a repository's cards with it when it moves to another team."""

from django.db.models import Q
from django.utils import timezone

from pilots.models import Bot, Change, Repository
from pilots.purge.graph import links_to


def move_bot_data(repository: Repository, new_team: int) -> None:
    """Give each bot's rows in the repository to the new team's bot of the same name.

    If there is none, it is created as a removed bot. Left with the old team's bot, the rows would
    be missing from the new team's reports, and a purge of the old team would delete them.
    """
    changes = Change.objects.filter(repository=repository)
    within = {link.model: Q(change__in=changes) for link in links_to(Change)}
    within |= {link.model: Q(repository=repository) for link in links_to(Repository)}
    models = [
        link.model
        for link in links_to(Bot)
        if link.model in within and not link.model._meta.auto_created
    ]
    for bot in Bot.objects.filter(installation=repository.installation_id):
        tables = [model._base_manager.filter(within[model], bot=bot) for model in models]
        if any(rows.exists() for rows in tables):
            heir = _heir(bot, repository, new_team)
            for rows in tables:
                rows.update(bot=heir)
        if bot.repositories.contains(repository):
            bot.repositories.remove(repository)
            if not bot.repositories.exists():  # an empty list would switch it on everywhere
                Bot.objects.current().filter(pk=bot.pk).update(removed_at=timezone.now())


def _heir(bot: Bot, repository: Repository, new_team: int) -> Bot:
    copied = ("login", "marker", "pending_markers", "unavailable_markers")
    defaults = {name: getattr(bot, name) for name in copied} | {"removed_at": timezone.now()}
    heir, is_new = Bot.objects.get_or_create(
        installation_id=new_team, name=bot.name, defaults=defaults
    )
    if is_new or heir.repositories.exists():
        heir.repositories.add(repository)
    return heir
