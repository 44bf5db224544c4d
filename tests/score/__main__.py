"""`make score`: replay the made-up packs and the real regressions with `evidence`."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import django

ROOT = Path(__file__).parents[2]


def main():
    parser = argparse.ArgumentParser(prog="make score", description=__doc__)
    parser.add_argument("--list", type=Path, help="another list of real incidents")
    parser.add_argument(
        "--clones",
        type=Path,
        default=ROOT / ".cache/score",
        help="holds OWNER/NAME for each repository; one that is missing is cloned from GitHub",
    )
    parser.add_argument("--only", choices=["made-up", "seen", "unseen"], help="score one group")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="graft-score-") as scratch:
        # The demo's pack is written by code that loads the models. No database is opened.
        os.environ.update(
            DJANGO_SETTINGS_MODULE="graft.settings",
            GRAFT_DATA_DIR=f"{scratch}/data",
            GRAFT_ENV_FILE=os.devnull,
        )
        django.setup()
        from tests.score.packs import score

        return 0 if score(Path(scratch), options.list, options.clones, options.only) else 1


if __name__ == "__main__":
    sys.exit(main())
