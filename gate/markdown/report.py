from gate.document import REPORT_WORDING, Report
from gate.markdown import review_time, side, verdict, votes


@REPORT_WORDING.keep("markdown")
def render(report: Report) -> str:
    sections = [
        verdict.render(report),
        votes.render(report),
        review_time.render(report.review_time),
        side.render(report),
    ]
    return "\n\n".join(section.strip() for section in sections) + "\n"
