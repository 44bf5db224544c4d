import pytest

from pilots.jobs.queue import start_job
from pilots.models import Job
from tests.support.processes import HURRIED, eventually


class Held:
    """A job that keeps its worker until it is let go."""

    def __init__(self, file):
        self.file = file
        file.touch()
        self.job = Job.objects.filter(pk=start_job("hold", None, {"file": str(file)}).pk)

    @property
    def tries(self):
        return self.file.read_text().count("try")

    def worker(self):
        eventually(lambda: self.tries)
        return int(self.job.get().worker.rpartition(":")[2])

    def let_go(self):
        with self.file.open("a") as notes:
            notes.write("go\n")

    def finish(self):
        self.let_go()
        eventually(self.job.filter(state="done").exists)


@pytest.fixture
def processes(processes):
    processes.program = HURRIED
    processes.env |= {"GRAFT_WEB_WORKERS": "1", "GRAFT_JOB_WORKERS": "1"}
    return processes


@pytest.fixture
def hold(transactional_db, tmp_path_factory):
    return lambda: Held(tmp_path_factory.mktemp("held") / "notes")
