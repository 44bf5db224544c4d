"""Turn each team's card source, and the cards that it reported, into one bot."""

from typing import Any

from django.db import migrations

from pilots.card_presets import name_card_source

SETTINGS = ("login", "marker", "pending_markers", "unavailable_markers")


def name_bots(apps: Any, schema_editor: Any) -> None:
    Bot, CardSource = (apps.get_model("pilots", name) for name in ("Bot", "CardSource"))
    tables = [apps.get_model("pilots", name) for name in ("Card", "Display", "Spend")]

    def add_bot(team: int, values: list[Any], **others: Any) -> Any:
        bots = Bot.objects.order_by("pk").values_list("installation", "name", "login", "marker")
        # On one team another account is another bot, whatever its marker.
        named = [(bot[1], "", "") if bot[0] == team else bot[1:] for bot in bots]
        defaults = dict(zip(SETTINGS, values, strict=True)) | others
        name = name_card_source(values[0], values[1], named)
        return Bot.objects.update_or_create(installation_id=team, name=name, defaults=defaults)[0]

    for team in apps.get_model("pilots", "Installation").objects.order_by("pk"):
        owned = [table.objects.filter(change__repository__installation=team) for table in tables]
        bot = None
        if source := CardSource.objects.filter(installation=team).first():
            values = [getattr(source, name) for name in SETTINGS]
            is_new_account = source.applied and source.applied[0].lower() != source.login.lower()
            if is_new_account and owned[0].filter(watched=True).exists():
                # An import named another account, which was never read. The cards are not its.
                bot = add_bot(team.pk, source.applied, needs_backfill=False)
            named = add_bot(
                team.pk,
                values,
                account_id=None if is_new_account else source.account_id,
                needs_backfill=source.applied != values,
            )
            bot = bot or named
        elif any(rows.exists() for rows in owned):
            bot = Bot.objects.create(installation=team, name="unnamed", needs_backfill=False)
        if bot:
            for rows in owned:
                rows.update(bot=bot)


def rename_permissions(apps: Any, schema_editor: Any) -> None:
    """Whoever could see or edit card sources can do the same with bots."""
    kinds = apps.get_model("contenttypes", "ContentType").objects
    old = kinds.filter(app_label="pilots", model="cardsource")
    for permission in apps.get_model("auth", "Permission").objects.filter(content_type__in=old):
        permission.codename = permission.codename.replace("cardsource", "bot")
        permission.name = permission.name.replace("card source", "bot")
        permission.save()
    old.update(model="bot")


class Migration(migrations.Migration):
    dependencies = [
        ("pilots", "0003_bots"),
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]

    operations = [migrations.RunPython(name_bots), migrations.RunPython(rename_permissions)]
