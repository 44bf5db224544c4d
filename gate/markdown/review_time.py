"""The report's section on review time."""

from gate import review_times
from metrics.review_time.comparison import ReviewTime
from pilots.lib.markdown import escape, table


def render(section: ReviewTime) -> str:
    parts = ["## Review time (indicative)"]
    if groups := review_times.groups(section):
        count = sum(not runs.not_compared for runs in section.repositories)
        parts += [
            f"Medians over {count} {'repository' if count == 1 else 'repositories'}. The bot "
            "blocks nothing in shadow mode, so a change may have other causes.",
            table(
                ["Time to", "Baseline", "Shadow", "Change (95% interval)"],
                map(_cells, review_times.rows(groups)),
            ),
            f"Target for agent pull requests, {-section.agent_target:.0%} faster to first "
            f"approval: **{review_times.STANDINGS[section.agent_standing]}**.",
        ]
        if fewer := [name for name, group in groups.items() if group.fewer_approved]:
            parts.append(
                f"A smaller share of pull requests was approved than before ({', '.join(fewer)}). "
                "The medians leave out the rest, so they may flatter the pilot."
            )
        if unread := review_times.days_unread(section):
            parts.append(
                f"The shadow runs miss up to {unread:,} of the window's days: take them again "
                "with `graft baseline --period shadow`."
            )
    else:
        parts.append(f"No data. Take both periods of a repository with `{section.supplied_by}`.")
    if left_out := [f"- {escape(text)}" for text in review_times.not_compared(section)]:
        parts.append("\n".join(left_out))
    return "\n\n".join(parts)


def _cells(row: review_times.ReviewTimeRow) -> list[str]:
    medians = (f"{median.text} ({median.sample})" for median in row.medians)
    return [row.label, *medians, f"{row.change} ({row.interval})" if row.interval else row.change]
