"""The report's section on review time."""

from gate import review_times
from metrics.review_time.comparison import ReviewTime
from pilots.lib.markdown import escape, table
from pilots.lib.wording import counted


def render(section: ReviewTime) -> str:
    parts = ["## Review time (indicative)"]
    if groups := review_times.groups(section):
        count = sum(not runs.not_compared for runs in section.repositories)
        parts += [
            f"Medians over {counted(count, 'repository', 'repositories')}. "
            + review_times.INDICATIVE,
            table(
                ["Time to", "Baseline", "Shadow", "Change (95% interval)"],
                map(_cells, review_times.rows(groups)),
            ),
            f"{review_times.target(section.agent_target)} "
            f"**{review_times.TARGET_STATUS[section.agent_standing]}**.",
            review_times.fewer_approved(groups),
            review_times.days_unread(section),
        ]
    else:
        parts.append(f"No data. Take both periods of a repository with `{section.supplied_by}`.")
    parts.append("\n".join(f"- {escape(text)}" for text in review_times.not_compared(section)))
    return "\n\n".join(filter(None, parts))


def _cells(row: review_times.ReviewTimeRow) -> list[str]:
    medians = (f"{median.text} ({median.sample})" for median in row.medians)
    return [row.label, *medians, f"{row.change} ({row.interval})" if row.interval else row.change]
