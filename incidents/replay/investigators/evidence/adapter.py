"""The `evidence` investigator, under the replay's time limit."""

from contextlib import AbstractContextManager, nullcontext

from incidents.replay.deadline import Deadline
from incidents.replay.git import GitError
from incidents.replay.investigators.base import Ask, NoReport, Trace
from incidents.replay.investigators.evidence.investigator import investigate
from incidents.replay.report import InvestigationReport
from incidents.replay.workspace import Workspace


class EvidenceInvestigator:
    name = "evidence"
    external = False
    leaves_machine = None

    def open(
        self, workspace: Workspace, deadline: Deadline, trace: Trace
    ) -> AbstractContextManager[Ask]:
        return nullcontext(lambda complaint: weigh_evidence(workspace, deadline, trace))


def weigh_evidence(workspace: Workspace, deadline: Deadline, trace: Trace) -> InvestigationReport:
    try:
        with deadline.enforced():
            report = investigate(workspace.clone, workspace.bundle)
    except GitError as error:
        raise NoReport(f"git failed: {error}") from error
    trace(" ".join([f"evidence: {report.outcome}", *(file.path for file in report.files)]))
    return report
