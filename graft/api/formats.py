"""The `format` parameter of the routes that answer in JSON or Markdown."""

from collections.abc import Callable
from typing import Any, Literal

from django.http import HttpResponse

from gate.saved.details import D, SaveDetails, result_text
from graft.api.errors import JSON
from graft.api.routing import Input

MARKDOWN = "text/markdown"
OR_MARKDOWN: dict[str, Any] = {
    "responses": {200: {"content": {MARKDOWN: {"schema": {"type": "string"}}}}}
}


class Format(Input):
    format: Literal["json", "markdown"] = "json"

    def respond(
        self, document: D, markdown: Callable[[D], str], details: SaveDetails | None = None
    ) -> HttpResponse:
        """Respond with exactly the text that the command prints, and a saved result's details."""
        kind = JSON if self.format == "json" else f"{MARKDOWN}; charset=utf-8"
        return HttpResponse(result_text(document, self.format, markdown, details), kind)
