"""Build a pack from the list of real regressions. Only the log around each traceback is made up."""

import subprocess
import sys
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict

from tests.support.evidence import ALERT, deploys, log
from tests.support.replay import add_incident, git

LIST = Path(__file__).with_name("real_incidents.yaml")


class RealIncident(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    repository: str
    """`owner/name` on GitHub."""
    before: str
    """The last release known to work."""
    revision: str
    fix: str
    cites_any: list[str]
    source: str
    """Where the traceback is published."""
    rerun: bool = False
    traceback: str


class IncidentList(BaseModel):
    model_config = ConfigDict(extra="forbid")

    tuned_on: list[str]
    scored_before: list[str]
    incidents: list[RealIncident]

    def is_seen(self, incident):
        seen = {name.lower() for name in self.tuned_on + self.scored_before}
        return incident.repository.lower() in seen


def read_list(path=LIST):
    return IncidentList.model_validate(yaml.safe_load(path.read_text()))


def find_clone(repository, clones):
    """The repository's clone under `clones`, made first if need be. None if that fails."""
    folder = clones / repository
    if not folder.exists():
        print(f"Cloning {repository}", file=sys.stderr)
        url = f"https://github.com/{repository}.git"
        subprocess.run(["git", "clone", "--quiet", "--bare", url, folder], check=False)
    return folder if folder.exists() else None


def add_real_incident(pack, incident, clone):
    """The service ran `before` for two weeks, and failed five minutes after `revision` went out."""
    before, revision, fix = (
        git(clone, "rev-parse", f"{name}^{{commit}}")
        for name in (incident.before, incident.revision, incident.fix)
    )
    known = {
        "cause": f"See {incident.source}",
        "outcome": "DIAGNOSED",
        "cites_any": incident.cites_any,
        "fix": fix,
    }
    bundle = {
        "alert.txt": ALERT,
        "app.log": log(f"request failed\n{incident.traceback.rstrip()}"),
        "deploys.log": deploys(
            -5, f"{incident.before} revision={before}", f"{incident.revision} revision={revision}"
        ),
    }
    add_incident(pack, incident.name, revision=revision, known=yaml.safe_dump(known), bundle=bundle)
