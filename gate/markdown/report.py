from gate.document import REPORT_WORDING, Report
from gate.markdown import review_time, side, verdict, votes
from gate.wording.figures import about_credit
from pilots.lib.markdown import escape


@REPORT_WORDING.keep("markdown")
def render(report: Report) -> str:
    credit = escape(about_credit(report))
    sections = [
        verdict.render(report),
        votes.render(report),
        review_time.render(report.review_time),
        credit,
        side.render(report),
        credit,  # under the last section, which is escaped defects
    ]
    return "\n\n".join(section.strip() for section in sections if section) + "\n"
