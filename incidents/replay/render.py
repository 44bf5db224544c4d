"""Write a replay's results: `pilot.md`, `pilot.json` and a folder for each incident."""

from pathlib import Path

from incidents.replay.bundle import GivenFile
from incidents.replay.known_cause import KnownCause
from incidents.replay.report import InvestigationReport
from incidents.replay.results import IncidentResult, Replay
from pilots.lib.files import write_files
from pilots.lib.markdown import escape, table

PILOT_MD = "pilot.md"
PILOT_JSON = "pilot.json"
_INCIDENT_FILES = ("report.md", "report.json", "digest.md")


def write_replay(replay: Replay, out: Path) -> None:
    """Write the files with mode 0600, since they hold the known causes."""
    files = {
        out / PILOT_MD: replay_markdown(replay),
        out / PILOT_JSON: replay.model_dump_json(indent=2) + "\n",
    }
    for result in replay.incidents:
        folder = out / result.name
        if result.given:
            files[folder / "digest.md"] = _digest_markdown(result.given)
        if result.report:
            files[folder / "report.md"] = _report_markdown(result.report)
            files[folder / "report.json"] = result.report.model_dump_json(indent=2) + "\n"
    write_files(files)
    # Delete what an earlier run left in the same folder, or it would look like this run's.
    for result in replay.incidents:
        for path in (out / result.name / name for name in _INCIDENT_FILES):
            if path not in files and path.is_file():
                path.unlink()


def result_paths(out: Path) -> list[Path]:
    """What `write_replay` has left in a folder, which may hold other things too."""
    folders = {path.parent for name in _INCIDENT_FILES[1:] for path in out.glob(f"*/{name}")}
    return [out / PILOT_MD, out / PILOT_JSON, *folders]


def replay_markdown(replay: Replay) -> str:
    summary = replay.summary
    blocks = [
        f"# Incident replay: {escape(replay.pack)}",
        summary.line,
        f"Match rate {summary.matched / summary.total:.0%}. "
        f"Its 95% Wilson interval is {summary.lower * 100:.0f} to {summary.upper:.0%}.",
        *replay.remarks,
        f"Investigator: {escape(replay.investigator)}"
        f" ({'hosted' if replay.hosted else 'on this machine'}"
        f"{', masked' if replay.masked else ''}{', sandboxed' if replay.sandboxed else ''}). "
        f"Started {replay.started_at:%Y-%m-%d %H:%M} UTC.",
    ]
    if replay.interrupted:
        blocks.append("**The run was interrupted.** What it did not finish counts as not run.")
    if replay.repeat > 1:
        blocks.append(
            f"Each incident was investigated {replay.repeat} times, and matched only if every "
            f"attempt did. Matched only sometimes: {summary.sometimes}."
        )
    blocks += [_incidents_table(replay), _baselines_table(replay)]
    for result in replay.incidents:
        if result.known_cause or result.report:
            blocks += [f"## {escape(result.name)}: {result.status_text}", _side_by_side(result)]
            blocks += [f"Note: {escape(note)}." for note in result.notes]
    return _document(blocks)


def _incidents_table(replay: Replay) -> str:
    rows = [
        [
            escape(result.name),
            result.status_text,
            "" if result.seconds is None else f"{result.seconds:,.1f}",
            "" if result.tokens is None else f"{result.tokens:,}",
            escape(result.reason or ""),
        ]
        for result in replay.incidents
    ]
    return table(["Incident", "Status", "Seconds", "Tokens", "Reason"], rows)


def _baselines_table(replay: Replay) -> str:
    rows = [[each.name, each.matched, each.wins, each.losses] for each in replay.baselines]
    return table(["Blind baseline", "Matched", "Investigator won", "Investigator lost"], rows)


def _side_by_side(result: IncidentResult) -> str:
    """Tabulate the known cause beside the report. Cells are paragraphs, so none is padded."""
    known, filed = _known_cells(result.known_cause), _filed_cells(result.report)
    rows = [("", "Known cause", "Investigator"), ("---", "---", "---")] + [
        (key, escape(known.get(key, "")), escape(filed.get(key, "")))
        for key in ("Outcome", "Class", "Files", "Would settle it", "No action", "Cause")
        if known.get(key) or filed.get(key)
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _known_cells(known: KnownCause | None) -> dict[str, str]:
    if not known:
        return {}
    files = {"": known.cites, "one of ": known.cites_any, "never ": known.never_cites}
    return {
        "Outcome": known.outcome,
        "Class": known.cause_class or "",
        "Files": "; ".join(words + ", ".join(paths) for words, paths in files.items() if paths),
        "Would settle it": " or ".join(getattr(known.says_insufficient, "settles", [])),
        "No action": " or ".join(getattr(known.no_action, "reason", [])),
        "Cause": known.cause,
    }


def _filed_cells(report: InvestigationReport | None) -> dict[str, str]:
    if not report:
        return {}
    return {
        "Outcome": report.outcome,
        "Class": report.cause_class or "",
        "Files": ", ".join(file.path for file in report.files),
        "Would settle it": "; ".join(report.settles),
        "No action": report.no_action or "",
        "Cause": report.cause,
    }


def _report_markdown(report: InvestigationReport) -> str:
    blocks = [f"# {report.outcome}" + (f" ({report.cause_class})" if report.cause_class else "")]
    blocks += [escape(line) for line in report.cause.splitlines() if line.strip()]
    if report.files:
        rows = [[escape(f.path), f.line or "", escape(f.why or "")] for f in report.files]
        blocks += ["## Files, most suspect first", table(["File", "Line", "Why"], rows)]
    if report.settles:
        blocks += ["## What would settle it", "\n".join(f"- {escape(s)}" for s in report.settles)]
    if report.no_action:
        blocks += ["## Why nothing needs doing", escape(report.no_action)]
    return _document(blocks)


def _digest_markdown(given: list[GivenFile]) -> str:
    rows = [[escape(file.name), file.size, file.sha256] for file in given if not file.withheld]
    blocks = ["# Evidence given", table(["File", "Bytes", "SHA-256"], rows)]
    if withheld := [f"- {escape(file.name)}: {file.withheld}" for file in given if file.withheld]:
        blocks += ["## Withheld", "\n".join(withheld)]
    return _document(blocks)


def _document(blocks: list[str]) -> str:
    return "\n\n".join(blocks) + "\n"
