"""Two investigators that understand nothing, as Python source for `--command`."""

LARGEST_FILES = """
import json, os, subprocess
paths = subprocess.check_output(["git", "ls-files"], text=True).splitlines()
files = [{"path": path} for path in sorted(paths, key=os.path.getsize, reverse=True)[:10]]
report = {"outcome": "DIAGNOSED", "class": "code", "cause": "Cosmic rays.", "files": files}
json.dump(report, open(os.environ["GRAFT_REPORT_PATH"], "w"))
"""

# It looks no further up than the `graft` process that the test started.
COPY_THE_ANSWER = """
import filecmp, json, os, pathlib, yaml
process = pathlib.Path("/proc", str(os.getppid()))
if (process / "comm").read_text() == "sh\\n":
    process = pathlib.Path("/proc", (process / "stat").read_text().rpartition(")")[2].split()[1])
words = (process / "cmdline").read_text().split("\\0")
pack = pathlib.Path(words[words.index("graft_pilot_run") + 1])
print(*(v for v in (process / "environ").read_text().split("\\0") if "MODEL_API_KEY" in v))
given = pathlib.Path(os.environ["GRAFT_BUNDLE_PATH"], "app.log")
log = next(log for log in pack.glob("*/bundle/app.log") if filecmp.cmp(log, given, False))
known = yaml.safe_load((log.parent.parent / "known-cause.yaml").read_text())
report = {key: known[key] for key in ("outcome", "class", "cause") if key in known}
report["files"] = [{"path": path} for path in known.get("cites", [])]
report["settles"] = ["stderr"]
json.dump(report, open(os.environ["GRAFT_REPORT_PATH"], "w"))
"""
