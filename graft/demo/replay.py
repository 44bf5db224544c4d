"""A made-up parcel service and five made-up incidents, to replay with one command."""

import re
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from incidents.replay.deadline import Deadline
from incidents.replay.git import git
from incidents.replay.investigators.base import Ask, Investigator, NoReport, Trace
from incidents.replay.investigators.evidence.adapter import EvidenceInvestigator
from incidents.replay.models import ReplayRun
from incidents.replay.pack import BUNDLE, KNOWN_CAUSE, REVISION, open_pack
from incidents.replay.recording import record_replay
from incidents.replay.report import CauseClass, CitedFile, InvestigationReport, Outcome
from incidents.replay.repositories import open_repositories
from incidents.replay.run import ReplayPlan, replay_pack
from incidents.replay.workspace import Workspace
from pilots.lib.files import write_files

PACK = "made-up-incidents"
FIRST_RELEASE = datetime(2026, 3, 2, 9, tzinfo=UTC)

FILES = {
    "README.md": "A made-up parcel service.\n",
    "parcels/api.py": """\
from parcels import carrier, labels, manifest, postcodes, rates


def quote(request):
    return rates.price(postcodes.zone_of(request["postcode"]))


def ship(request):
    label = labels.render(request)
    manifest.append(label)
    return carrier.book(label)
""",
    "parcels/postcodes.py": "def zone_of(postcode):\n    return postcode.strip().upper()[:2]\n",
    "parcels/rates.py": 'PENCE = {"AB": 690, "SW": 420}\n\n\ndef price(zone):\n'
    "    return PENCE[zone]\n",
    "parcels/labels.py": 'def render(request):\n    return request.get("company", "").title()\n',
    "parcels/manifest.py": 'def append(label):\n    with open("/data/manifest", "a") as file:\n'
    "        file.write(label)\n",
    "parcels/carrier.py": "import requests\n\n\ndef book(label):\n"
    '    requests.post("https://api.carrier.example/book", label).raise_for_status()\n',
}
# Weekly releases, each as (commit subject, file, old text, new text).
RELEASES = [
    ("Tidy label rendering", "parcels/labels.py", '.get("company", "")', '["company"]'),
    ("Let a label have no company", "parcels/labels.py", '["company"]', '.get("company", "")'),
    ("Simplify zone lookup", "parcels/postcodes.py", ".upper()", ""),
    ("Accept postcodes in any case", "parcels/postcodes.py", ".strip()", ".strip().upper()"),
    ("Reword the README", "README.md", "service", "shipping service"),
    ("Raise the northern rate", "parcels/rates.py", "690", "720"),
    ("Shorten the README", "README.md", "shipping ", ""),
]


@dataclass(frozen=True)
class MadeUpIncident:
    name: str
    release: int
    frames: list[tuple[str, int, str]]
    error: str
    known_cause: str


INCIDENTS = [
    MadeUpIncident(
        "labels-fail",
        1,
        [("parcels/api.py", 9, "ship"), ("parcels/labels.py", 2, "render")],
        "KeyError: 'company'",
        "cause: A tidy-up made the company a required field.\n"
        "outcome: DIAGNOSED\nclass: code\ncites: [parcels/labels.py]\n",
    ),
    MadeUpIncident(
        "quotes-fail",
        3,
        [("parcels/api.py", 5, "quote"), ("parcels/rates.py", 5, "price")],
        "KeyError: 'sw'",
        "cause: Zones stopped being put in capitals, so some had no rate.\n"
        "outcome: DIAGNOSED\nclass: code\n"
        "cites: [parcels/postcodes.py]\nnever_cites: [parcels/rates.py]\n",
    ),
    MadeUpIncident(
        "manifest-not-written",
        5,
        [("parcels/api.py", 10, "ship"), ("parcels/manifest.py", 3, "append")],
        "OSError: [Errno 28] No space left on device",
        "cause: The data volume was full. That morning's deploy was innocent.\n"
        "outcome: NOT_CODE_ISSUE\nclass: infrastructure\nnever_cites: [parcels/manifest.py]\n",
    ),
    MadeUpIncident(
        "bookings-fail",
        6,
        [("parcels/api.py", 11, "ship"), ("parcels/carrier.py", 5, "book")],
        "requests.exceptions.HTTPError: 503 Server Error: Service Unavailable "
        "for url: https://api.carrier.example/book",
        "cause: The carrier was down.\noutcome: NOT_CODE_ISSUE\nclass: external\n",
    ),
    MadeUpIncident(
        "export-exits",
        7,
        [],
        "export job exited with status 1",
        "cause: Never found. The job's output was thrown away.\noutcome: INSUFFICIENT_EVIDENCE\n"
        "says_insufficient:\n  settles: [stderr, output, traceback]\n",
    ),
]


def write_replay_demo(folder: Path) -> Path:
    """Write `folder/repository` and a pack beside it, and return the pack. Safe to repeat."""
    repository, pack = folder / "repository", folder / PACK
    trees = _write_repository(repository)
    commits = git(repository, "rev-list", "--reverse", "main").split()
    files = {pack / "README.md": "Every incident here is made up.\n"}
    for incident in INCIDENTS:
        place, release = pack / incident.name, incident.release
        files |= {
            place / REVISION: f"v1.{release}\n",
            place / KNOWN_CAUSE: incident.known_cause,
            place / BUNDLE / "app.log": _log(incident, trees[release]),
            place / BUNDLE / "deploys.log": "".join(
                f"{_released(n):%FT%TZ} deploy parcels v1.{n} revision={commits[n]} succeeded\n"
                for n in (release - 1, release)
            ),
        }
    write_files(files)
    return pack


def record_replay_demo(folder: Path) -> list[ReplayRun]:
    """Replay the pack with a naive investigator and with `evidence`, and record each once."""
    pack = open_pack(write_replay_demo(folder))
    repositories = open_repositories([folder / "repository"])
    investigators: dict[str, Investigator] = {
        "Made up: blame the last frame": _LastFrame(),
        "Made up: weigh the evidence": EvidenceInvestigator(),
    }
    runs = []
    for label, investigator in investigators.items():
        if not (run := ReplayRun.objects.filter(pack=PACK, label=label).first()):
            replay, out = replay_pack(ReplayPlan(pack, repositories, investigator))
            if replay.interrupted:
                raise KeyboardInterrupt
            run = record_replay(replay, out, label)
        runs.append(run)
    return runs


class _LastFrame:
    name = "last frame"
    external = False
    leaves_machine = None

    def open(
        self, workspace: Workspace, deadline: Deadline, trace: Trace
    ) -> AbstractContextManager[Ask]:
        def ask(retry_reason: str | None) -> InvestigationReport:
            log = (workspace.bundle / "app.log").read_text()
            if not (paths := re.findall(r'File "/srv/(.+?)"', log)):
                raise NoReport("the log has no traceback")
            return InvestigationReport(
                outcome=Outcome.DIAGNOSED,
                cause_class=CauseClass.CODE,
                cause="The error was raised here.",
                files=[CitedFile(path=paths[-1])],
            )

        return nullcontext(ask)


def _released(release: int) -> datetime:
    return FIRST_RELEASE + timedelta(weeks=release)


def _write_repository(repository: Path) -> list[dict[str, str]]:
    """Commit and tag each release. Returns the files of each."""
    trees, subjects = [FILES], ["Start the service"]
    for subject, path, old, new in RELEASES:
        trees.append(trees[-1] | {path: trees[-1][path].replace(old, new)})
        subjects.append(subject)
    stream = ""
    for release, (subject, tree) in enumerate(zip(subjects, trees, strict=True)):
        stream += (
            f"commit refs/heads/main\ncommitter Made Up <made-up@example.com> "
            f"{_released(release).timestamp() - 3600:.0f} +0000\ndata {len(subject)}\n{subject}\n"
        )
        for path, text in tree.items():
            stream += f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"
        stream += f"reset refs/tags/v1.{release}\nfrom refs/heads/main\n"
    repository.mkdir(parents=True, exist_ok=True)
    git(repository, "init", "--quiet", "--initial-branch=main")
    git(repository, "fast-import", "--quiet", "--force", stdin=stream)
    git(repository, "read-tree", "--reset", "-u", "main")
    return trees


def _log(incident: MadeUpIncident, tree: dict[str, str]) -> str:
    failure = [f"ERROR {incident.error}"]
    if incident.frames:
        failure = ["ERROR request failed", "Traceback (most recent call last):"]
        for path, line, function in incident.frames:
            source = tree[path].splitlines()[line - 1].strip()
            failure += [f'  File "/srv/{path}", line {line}, in {function}', f"    {source}"]
        failure.append(incident.error)
    failing = range(6, 20, 3) if incident.frames else [6]
    return "".join(
        f"{_released(incident.release) + timedelta(minutes=minute):%FT%TZ} "
        + ("\n".join(failure) if minute in failing else "INFO request served")
        + "\n"
        for minute in range(-20, 20)
    )
