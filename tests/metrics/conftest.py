import pytest

from metrics.side_metrics import side_metrics
from tests.support import rows
from tests.support.review_times import PILOT


@pytest.fixture
def side(db):
    """Load records, and give team 1's side metrics for November 2026. Team 2 has repository 20."""
    rows.load(
        rows.installation(),
        rows.repository(),
        rows.repository(11, full_name="acme/web"),
        rows.installation(2, "globex"),
        rows.repository(20, 2, "globex/web"),
    )

    def measure(*records):
        rows.load(*records)
        return side_metrics(rows.repository_ids(installation=rows.TEAM), PILOT)

    return measure
