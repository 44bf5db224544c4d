"""The grading pages. They are all that a grader can open, so they show no bot and no result."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from gate.audit import grading
from gate.audit.comment_text import FindingText, TextState, text_of
from gate.audit.models import Audit, AuditItem, GradeValue
from graft.console.github_links import thread_url
from graft.console.pages import RowGone, errors_as_messages, page, require, sentence

PERMISSION = "gate.add_grade"
MAX_AUDITS = 50
MEANINGS = {
    GradeValue.WORTH_FIXING: "True, and worth the author’s time",
    GradeValue.TRIVIAL: "True, but not worth a comment",
    GradeValue.WRONG: "False, or does not apply",
    GradeValue.UNSURE: "I cannot tell",
}
POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:"
"""A second guard, after escaping, against a comment that loads or runs something."""


def audits(request: HttpRequest) -> TemplateResponse:
    require(request, PERMISSION)
    newest = list(Audit.objects.filter(closed=False)[:MAX_AUDITS])
    progress = grading.progress_of(newest, request.user.get_username())
    found = sorted(progress.items(), key=lambda each: not each[1].left)
    return page(request, "grading", "Grading", audits=found)


@require_POST
def start(request: HttpRequest, audit_id: int) -> HttpResponse:
    require(request, PERMISSION)
    return _next(request, _open_audit(audit_id))


def finding(request: HttpRequest, audit_id: int, position: int) -> HttpResponse:
    require(request, PERMISSION)
    audit, grader = _open_audit(audit_id), request.user.get_username()
    items = grading.open_to(audit, grader).filter(position=position)
    item = items.select_related("stratum", "change__repository__installation").first()
    if request.method == "POST":
        return _answer(request, audit, item)
    if item is None:
        return redirect("admin:grading")
    text, earlier = text_of(item), grading.graded_before(item, grader)
    own = item.grades.filter(grader=grading.grader_key(grader)).first()
    response = page(
        request,
        "grade",
        "Is this comment worth fixing?",
        audit=audit,
        item=item,
        text=text,
        why=sentence(text.why),
        link=_link(item, text),
        meanings=MEANINGS if text.state in (TextState.SHOWN, TextState.LINKED) else {},
        own=own.grade if own else "",
        progress=grading.progress_of([audit], grader)[audit],
        second_opinion=_is_second_opinion(request),
        earlier=earlier and _url(request, audit, earlier),
    )
    response["Content-Security-Policy"] = POLICY
    return response


def _open_audit(audit_id: int) -> Audit:
    if (audit := Audit.objects.filter(pk=audit_id, closed=False).first()) is None:
        raise RowGone("that audit is closed", reverse("admin:grading"))
    return audit


def _answer(request: HttpRequest, audit: Audit, item: AuditItem | None) -> HttpResponse:
    grade, passed = request.POST.get("grade"), request.POST.get("pass")
    if item is None:
        messages.warning(request, "That finding was left open, and went to someone else.")
    elif grade in GradeValue.values:
        with errors_as_messages(request):
            grading.grade_held(item, request.user.get_username(), GradeValue(grade))
    elif passed == TextState.GONE:
        grading.mark_gone(item)
        messages.warning(request, "A comment has been deleted from GitHub, so it was left out.")
    elif passed == TextState.UNAVAILABLE:
        return _next(request, audit, passing=item)
    return _next(request, audit)


def _next(request: HttpRequest, audit: Audit, passing: AuditItem | None = None) -> HttpResponse:
    grader, second_opinion = request.user.get_username(), _is_second_opinion(request)
    if item := grading.take_next(audit, grader, second_opinion=second_opinion, passing=passing):
        return redirect(_url(request, audit, item))
    if second_opinion:
        messages.success(request, "There is no more for you to give a second opinion on.")
    elif grading.progress_of([audit], grader)[audit].left:
        messages.success(request, "Other graders have the last findings open. Thank you.")
    else:
        messages.success(request, "This audit is finished. Thank you.")
    return redirect("admin:grading")


def _is_second_opinion(request: HttpRequest) -> bool:
    return "second" in request.GET


def _url(request: HttpRequest, audit: Audit, item: AuditItem) -> str:
    query = {"second": 1} if _is_second_opinion(request) else None
    return reverse("admin:grading_finding", args=[audit.pk, item.position], query=query)


def _link(item: AuditItem, text: FindingText) -> str | None:
    """A link to GitHub, only if the text cannot be shown here: GitHub's page names the bot."""
    return thread_url(item) if text.state == TextState.LINKED else None
