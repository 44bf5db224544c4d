from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from pilots.lib.command import GraftCommand
from pilots.lib.errors import CheckFailed, InvalidFile, UsageError
from pilots.lib.files import read_text
from pilots.lib.terminal import one_line
from pilots.lib.wording import counted
from pilots.policy.schema import MAX_BYTES, parse_policy


class Command(GraftCommand):
    help = "Check a graft.yaml policy file; exit 1 if it is invalid."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="the policy")

    def handle(self, *, file: Path, **options: Any) -> None:
        try:
            policy = parse_policy(read_text(file, max_bytes=MAX_BYTES), str(file))
        except InvalidFile as error:
            for problem in error.problems:
                self.stdout.write(one_line(f"{file}: {problem}"))
            raise CheckFailed(str(error)) from error
        except UsageError as error:
            if isinstance(error.__cause__, OSError):
                raise
            raise CheckFailed(str(error)) from error  # too large, or not text
        self.stdout.write(one_line(f"{file} is valid: {counted(len(policy.rules), 'rule')}"))
        for rule in policy.rules:
            if rule.match.risk and not rule.approve:
                self.stderr.write(
                    f"note: rule {rule.name} also applies whenever the bot reports no risk"
                )
