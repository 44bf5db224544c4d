"""Build each pack, replay it as `graft pilot run` would, and print its score."""

from graft.demo.replay import write_replay_demo
from incidents.replay.investigators.evidence.adapter import EvidenceInvestigator
from incidents.replay.pack import open_pack
from incidents.replay.repositories import open_repositories
from incidents.replay.run import ReplayPlan, replay_pack
from pilots.lib.stats import wilson
from tests.score.made_up import write_made_up_pack
from tests.score.real import LIST, add_real_incident, find_clone, read_list

REAL_GROUPS = {
    "seen": "Real regressions, from projects that were tuned on or scored before",
    "unseen": "Real regressions, from unseen projects",
}


def score(scratch, list_path, clones, only=None):
    """Print each group's score. Returns whether every incident could be run."""
    complete = []
    if only in (None, "made-up"):
        demo = write_replay_demo(scratch / "demo")
        complete.append(replay("Made up: the demo", demo, [scratch / "demo/repository"]))
        pack, shop = write_made_up_pack(scratch)
        complete.append(replay("Made up: the shop", pack, [shop]))
    listed = read_list(list_path or LIST)
    for group, title in REAL_GROUPS.items():
        incidents = [each for each in listed.incidents if listed.is_seen(each) == (group == "seen")]
        if incidents and only in (None, group):
            complete.append(replay_real(title, incidents, scratch / group, clones))
    return all(complete)


def replay_real(title, incidents, pack, clones):
    found = {name: find_clone(name, clones) for name in sorted({i.repository for i in incidents})}
    if missing := [name for name, clone in found.items() if not clone]:
        # A score on some of the incidents could not be compared with any other.
        print(f"{title}\n  Not scored: {clones} has no clone of {', '.join(missing)}\n")
        return False
    for incident in incidents:
        add_real_incident(pack, incident, found[incident.repository])
    return replay(title, pack, list(found.values()))


def replay(title, pack, repositories):
    plan = ReplayPlan(open_pack(pack), open_repositories(repositories), EvidenceInvestigator())
    result, _ = replay_pack(plan, pack.with_name(f"{pack.name}-results"))
    print(title)
    for incident in result.incidents:
        if incident.reason or incident.first_file_right is False:
            print(f"  {incident.name}: {incident.reason or 'the right file is not first'}")
    summary = result.summary
    low, high = wilson(summary.first_file_right, summary.with_files)
    cited = [len(each.report.files) for each in result.incidents if each.report]
    lines = [
        summary.line,
        *result.remarks,
        f"95% interval for the first file: {low:.0%} to {high:.0%}. Files cited: {sum(cited)}.",
        "Baselines: " + ", ".join(f"{each.name} {each.matched}" for each in result.baselines),
    ]
    print("".join(f"  {line}\n" for line in lines))
    return not summary.not_run
