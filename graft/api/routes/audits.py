from datetime import datetime

from django.http import HttpResponse
from ninja import Query, Status
from pydantic import Field

from gate.audit.document import AuditDraw, AuditReport, AuditSummary
from gate.audit.draw import DEFAULT_SIZE, MAX_SIZE, draw_audit, draw_of, summary_of
from gate.audit.grading import find_item, store_grade
from gate.audit.models import Audit, GradeValue
from gate.audit.report import report_audit
from gate.audit.wording import report_markdown
from graft.api.access import READ, WRITE, Request, one
from graft.api.formats import OR_MARKDOWN, Format
from graft.api.paging import Page, PagingByTeam, page
from graft.api.routes.compare import CompareChoices
from graft.api.routing import Input, Routes
from pilots.lib.validation import Document, Id, Name, Number, OwnId

routes = Routes(tags=["Audits"])


class AuditToDraw(CompareChoices):
    name: Name
    size: Number = Field(DEFAULT_SIZE, le=MAX_SIZE, description="Findings for each bot.")


class GradeToStore(Input):
    repository: Id
    number: Number
    finding: OwnId = Field(description="The item's `key`.")
    grader: OwnId
    grade: GradeValue


class GradeDocument(Document):
    grader: str
    grade: GradeValue
    graded_at: datetime


def _audit(request: Request, name: str) -> Audit:
    return one(request.auth.audits().filter(name_key=name), f"audit {name!r}")


@routes.get("/audits", auth=READ, response=Page[AuditSummary])
def list_audits(request: Request, query: Query[PagingByTeam]) -> Page[AuditSummary]:
    """List audits, the newest first."""
    audits = request.auth.audits()
    if team := query.team(request.auth):
        audits = audits.of_team(team.pk)
    return page(request, query, audits, summary_of)


@routes.post("/audits", auth=WRITE, response={201: AuditDraw})
def draw_an_audit(request: Request, body: AuditToDraw) -> Status[AuditDraw]:
    """Draw a random sample of each bot's findings. A name can be used only once."""
    return Status(201, draw_of(draw_audit(body.name, body.scope(request.auth), body.size)))


# A name may hold a slash, so the longer paths come first.
@routes.get(
    "/audits/{path:name}/report", auth=READ, response=AuditReport, openapi_extra=OR_MARKDOWN
)
def get_audit_report(request: Request, name: Name, query: Query[Format]) -> HttpResponse:
    """Estimate the share of each bot's findings that is worth fixing."""
    return query.respond(report_audit(_audit(request, name)), report_markdown)


@routes.post("/audits/{path:name}/grades", auth=WRITE, response={201: GradeDocument})
def grade_a_finding(request: Request, name: Name, body: GradeToStore) -> Status[GradeDocument]:
    """Store a grade, or replace that grader's earlier one.

    Grade the items in their order, so that stopping early leaves a fair sample.
    """
    item = find_item(_audit(request, name), body.repository, body.number, body.finding)
    grade = store_grade(item, body.grader, body.grade)
    return Status(201, GradeDocument.model_validate(grade, from_attributes=True))


@routes.get("/audits/{path:name}", auth=READ, response=AuditDraw)
def get_audit(request: Request, name: Name) -> AuditDraw:
    """Get an audit's findings, in the order of grading."""
    return draw_of(_audit(request, name))
