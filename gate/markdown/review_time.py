"""The report's section on review time."""

from gate.wording import review_time
from metrics.review_time.comparison import ReviewTime
from pilots.lib.markdown import escape, table
from pilots.lib.wording import counted


def render(section: ReviewTime) -> str:
    parts = ["## Review time (indicative)"]
    if groups := review_time.groups(section):
        count = sum(not runs.not_compared for runs in section.repositories)
        parts += [
            f"Medians over {counted(count, 'repository', 'repositories')}. "
            + review_time.INDICATIVE,
            table(
                ["Time to", "Baseline", "Shadow", "Change (95% interval)"],
                map(_cells, review_time.rows(groups)),
            ),
            f"{review_time.target(section.agent_target)} "
            f"**{review_time.TARGET_STATUS[section.agent_standing]}**.",
            review_time.fewer_approved(groups),
            review_time.days_unread(section),
        ]
    else:
        parts.append(f"No data. Take both periods of a repository with `{section.supplied_by}`.")
    parts.append("\n".join(f"- {escape(text)}" for text in review_time.not_compared(section)))
    return "\n\n".join(filter(None, parts))


def _cells(row: review_time.ReviewTimeRow) -> list[str]:
    medians = (f"{median.text} ({median.sample})" for median in row.medians)
    return [row.label, *medians, f"{row.change} ({row.interval})" if row.interval else row.change]
