import re
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from itertools import chain
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from incidents.replay.check import check_pack
from incidents.replay.investigators.options import InvestigatorOptions, choose_investigator
from incidents.replay.management.arguments import add_repositories, path_argument
from incidents.replay.masking import IDENTIFIERS, read_identifiers
from incidents.replay.pack import Pack, open_pack
from incidents.replay.privacy import Privacy
from incidents.replay.recording import record_replay
from incidents.replay.render import PILOT_MD
from incidents.replay.repositories import Repositories, open_repositories
from incidents.replay.run import DEFAULT_TIMEOUT, ReplayPlan, replay_pack
from incidents.replay.sandbox.hidden import hidden_paths
from pilots.lib.command import Error, GraftCommand, argument, require_current_schema
from pilots.lib.errors import CheckFailed, UsageError

MAX_REPEAT = 100
MAX_TIMEOUT = 86_400


class Command(GraftCommand):
    help = "Score an investigator on incidents that you have already solved."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add(
            "pack",
            type=path_argument,
            metavar="PACK",
            help="a folder with one folder for each incident",
        )
        add_repositories(parser)
        add("--out", type=path_argument, metavar="PATH", help="default: PACK/.pilot/<time>/")
        add("--format", type=str.lower, choices=["text", "json"], default="text")
        add(
            "--fail-under",
            type=_number(0, 100, suffix="%"),
            metavar="P",
            help="exit 1 if fewer than P percent of the incidents match",
        )
        add("--check", action="store_true", help="only look for mistakes in the pack")
        add("--repeat", type=_repeat, default=1, metavar="N", help="attempts for each incident")
        add(
            "--timeout",
            type=_number(Decimal("0.1"), MAX_TIMEOUT, suffix="s"),
            default=DEFAULT_TIMEOUT,
            metavar="SECONDS",
            help="for each investigation (default: %(default)s)",
        )
        add("--record", action="store_true", help="keep statuses and counts for the console")
        add("--label", type=_label, default="", help="a name for the recorded run")

        add = parser.add_argument_group("the investigator").add_argument
        add(
            "--investigator",
            type=str.lower,
            choices=["evidence", "model", "command"],
            help="default: evidence, unless --model or --command is given",
        )
        add("--model", default="", help="openai:NAME, anthropic:NAME, or a name at --base-url")
        add("--base-url", default="", metavar="URL", help="the model's server")
        add("--command", default="", help="a shell command that writes to $GRAFT_REPORT_PATH")
        add(
            "--command-env",
            action="append",
            default=[],
            metavar="NAME",
            help="pass this variable on to the command; repeat it for more",
        )
        add("--command-is-local", action="store_true", help="the command sends nothing away")
        add(
            "--command-write",
            type=path_argument,
            action="append",
            default=[],
            metavar="PATH",
            help="let the sandboxed command write here too; repeat it for more",
        )
        add(
            "--no-sandbox",
            action="store_true",
            help="let the command read and write all that you can",
        )
        add("--hosted", action="store_true", help="let masked evidence leave this machine")
        add(
            "--identifiers",
            type=path_argument,
            metavar="PATH",
            help=f"your own values to mask (default: PACK/{IDENTIFIERS})",
        )

    def handle(self, **options: Any) -> None:
        repositories = open_repositories(options["repository"])
        pack = open_pack(options["pack"])
        if options["check"]:
            self._check(pack, repositories, as_json=options["format"] == "json")
            return
        if options["record"]:
            require_current_schema()
        elif options["label"]:
            raise UsageError("--label goes with --record")

        with _stop_signals_interrupt():
            replay, folder = replay_pack(self._plan(pack, repositories, options), options["out"])
        summary = replay.summary
        if options["format"] == "json":
            self.write_json(replay.model_dump(mode="json"))
        else:
            self.stdout.write(f"{folder / PILOT_MD}\n{summary.line}")
        for remark in replay.remarks:
            self._trace(remark)
        if replay.interrupted:
            raise Error("interrupted; the results so far are written", 128 + signal.SIGINT)
        if options["record"]:
            record_replay(replay, folder, options["label"])
        if (bar := options["fail_under"]) is not None and summary.is_under(bar):
            raise CheckFailed(
                f"{summary.matched} of {summary.total} matched "
                f"({summary.matched / summary.total:.1%}), which is under --fail-under {bar}"
            )

    def _plan(self, pack: Pack, repositories: Repositories, options: dict[str, Any]) -> ReplayPlan:
        choice = InvestigatorOptions(
            name=options["investigator"],
            model=options["model"],
            base_url=options["base_url"],
            command=options["command"],
            command_env=options["command_env"],
            command_is_local=options["command_is_local"],
            command_write=options["command_write"],
            no_sandbox=options["no_sandbox"],
        )
        named = filter(None, (options["out"], options["identifiers"]))
        investigator = choose_investigator(
            choice,
            api_key=settings.GRAFT_MODEL_API_KEY,
            unnamed=[pack.folder, *repositories.folders],
            hidden=chain(hidden_paths(pack, repositories), named),
        )
        path = options["identifiers"] or pack.folder / IDENTIFIERS
        wanted = options["identifiers"] or (investigator.external and path.exists())
        privacy = Privacy(
            hosted=options["hosted"],
            mask=settings.GRAFT_INCIDENT_MASK,
            identifiers=read_identifiers(path) if wanted else {},
        )
        timeout, repeat = float(options["timeout"]), options["repeat"]
        return ReplayPlan(
            pack,
            repositories,
            investigator,
            privacy,
            timeout,
            repeat,
            self._trace,
            choice.sandboxed,
        )

    def _trace(self, line: str) -> None:
        with suppress(OSError):  # a closed terminal must not cost the results
            self.stderr.write(line, style_func=str)

    def _check(self, pack: Pack, repositories: Repositories, *, as_json: bool) -> None:
        checks = check_pack(pack, repositories)
        if as_json:
            self.write_json({"incidents": [check.model_dump() for check in checks]})
        else:
            for check in checks:
                self.stdout.write(f"{check.name}: {'would not run' if check.problems else 'ok'}")
                for line in (*check.problems, *(f"note: {note}" for note in check.notes)):
                    self.stdout.write(f"  {line}")
        if broken := sum(bool(check.problems) for check in checks):
            raise CheckFailed(f"{broken} of {len(checks)} incidents would not run")


@contextmanager
def _stop_signals_interrupt() -> Iterator[None]:
    """Treat SIGTERM and SIGHUP as Ctrl-C, so that clones are removed. Honours `nohup`."""
    stops = [s for s in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(s) == signal.SIG_DFL]
    for stop in stops:
        signal.signal(stop, signal.default_int_handler)
    try:
        yield
    finally:
        for stop in stops:
            signal.signal(stop, signal.SIG_DFL)


def _number(lowest: Decimal | int, highest: int, *, suffix: str) -> Callable[[str], Decimal]:
    @argument
    def parse(text: str) -> Decimal:
        digits = text.strip().removesuffix(suffix)
        if re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,20})?", digits) and (
            lowest <= Decimal(digits) <= highest
        ):
            return Decimal(digits)
        raise UsageError(f"must be a number from {lowest} to {highest}")

    return parse


@argument
def _repeat(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text.strip()) or not 1 <= int(text) <= MAX_REPEAT:
        raise UsageError(f"must be a whole number from 1 to {MAX_REPEAT}")
    return int(text)


@argument
def _label(text: str) -> str:
    if len(text) > 200 or not text.isprintable():
        raise UsageError("must be one line of at most 200 characters")
    return text.strip()
