"""The `model` investigator: a tool loop. Importing it takes seconds, and needs the extra."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

import httpx2
from anthropic import AsyncAnthropic
from openai import AsyncOpenAI
from pydantic import BaseModel
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import (
    OpenAIChatModel,
    OpenAIResponsesModel,
    OpenAIResponsesModelSettings,
)
from pydantic_ai.profiles.openai import OpenAIModelProfile, openai_model_profile
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.tools import ToolDefinition

from incidents.replay.deadline import Deadline, TimeLimitReached
from incidents.replay.investigators.base import TASK, Ask, NoReport, Trace, parse_report
from incidents.replay.investigators.endpoint import Endpoint
from incidents.replay.investigators.evidence.adapter import weigh_evidence
from incidents.replay.investigators.tools import TOOLS, call_tool
from incidents.replay.report import InvestigationReport
from incidents.replay.workspace import EVIDENCE_FOLDER, Workspace
from pilots.lib.errors import Aborted

MAX_TURNS = 30
MAX_TURNS_AFTER_REMINDER = 3
MAX_CALLS_A_TURN = 8
MAX_TOKENS = 8192
HTTP_RETRIES = 4
FILE_REPORT = "file_report"

_SCHEMAS: dict[str, type[BaseModel]] = {**TOOLS, FILE_REPORT: InvestigationReport}
_PARAMETERS = ModelRequestParameters(
    function_tools=[
        ToolDefinition(
            name=name,
            description=tool.__doc__,
            parameters_json_schema=tool.model_json_schema(),
            strict=False,
        )
        for name, tool in _SCHEMAS.items()
    ]
)


class ModelInvestigator:
    external = True

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.name = f"model {endpoint.model}"
        self.leaves_machine = endpoint.leaves_machine

    @contextmanager
    def open(self, workspace: Workspace, deadline: Deadline, trace: Trace) -> Iterator[Ask]:
        # No redirects, and no proxy for loopback: either could send the evidence to another host.
        http = httpx2.AsyncClient(
            trust_env=not self.endpoint.is_loopback,
            follow_redirects=False,
            timeout=httpx2.Timeout(deadline.remaining, connect=10),
        )
        with asyncio.Runner() as runner:
            try:
                yield _ModelSession(self._connect(http), runner, workspace, deadline, trace).ask
            finally:
                runner.run(http.aclose())

    def _connect(self, http: httpx2.AsyncClient) -> Model:
        # Always pass a key, or the client would send the one in OPENAI_API_KEY or its like.
        key, url = self.endpoint.api_key or "none", self.endpoint.url
        if self.endpoint.protocol == "anthropic":
            anthropic = AsyncAnthropic(
                api_key=key, base_url=url, http_client=http, max_retries=HTTP_RETRIES
            )
            return AnthropicModel(
                self.endpoint.model, provider=AnthropicProvider(anthropic_client=anthropic)
            )
        openai = AsyncOpenAI(api_key=key, base_url=url, http_client=http, max_retries=HTTP_RETRIES)
        name, provider = self.endpoint.model, OpenAIProvider(openai_client=openai)
        if self.endpoint.is_openais_own:
            # Its newer models take tools only on the Responses API, which by default keeps
            # each conversation on OpenAI's servers.
            unstored = OpenAIResponsesModelSettings(openai_store=False)
            return OpenAIResponsesModel(name, provider=provider, settings=unstored)
        # Ollama reads the cap only from `max_tokens`. OpenAI's reasoning models, which a gateway
        # may serve, refuse that field and need `max_completion_tokens`.
        reasons = bool(openai_model_profile(name).get("openai_supports_reasoning"))
        profile = OpenAIModelProfile(
            openai_chat_supports_max_completion_tokens=reasons,
            openai_chat_function_tools_require_reasoning_off=False,  # the server can decide
        )
        return OpenAIChatModel(name, provider=provider, profile=profile)


class _ModelSession:
    def __init__(
        self,
        model: Model,
        runner: asyncio.Runner,
        workspace: Workspace,
        deadline: Deadline,
        trace: Trace,
    ) -> None:
        self.model = model
        self.runner = runner
        self.workspace = workspace
        self.deadline = deadline
        self.trace = trace
        self.history: list[ModelMessage] = []
        self.unsent: list[ModelRequestPart] = [SystemPromptPart(TASK)]

    def ask(self, retry_reason: str | None) -> InvestigationReport:
        turns = MAX_TURNS_AFTER_REMINDER if retry_reason else MAX_TURNS
        request = f"Call {FILE_REPORT} now: {retry_reason}" if retry_reason else self._opening()
        self.unsent.append(UserPromptPart(self.workspace.mask(request)))
        for _ in range(turns):
            calls = self._send().tool_calls
            if not calls:
                raise NoReport(f"the model answered without calling {FILE_REPORT}")
            # Every protocol requires a result for each tool call before the next message.
            self.unsent = [
                ToolReturnPart(call.tool_name, self._answer(call, position), call.tool_call_id)
                for position, call in enumerate(calls)
            ]
            if filed := [call for call in calls if call.tool_name == FILE_REPORT]:
                return parse_report(filed[-1].args_as_json_str())
        raise NoReport(f"the model used all its turns without calling {FILE_REPORT}")

    def _opening(self) -> str:
        listing = call_tool("list", f'{{"path": "{EVIDENCE_FOLDER}"}}', self.workspace)
        blocks = [f"{EVIDENCE_FOLDER}/ holds:\n{listing}"]
        try:
            lead = weigh_evidence(self.workspace, self.deadline, self.trace)
        except NoReport as error:
            self.trace(f"evidence: {error}")
        else:
            lines = [f"{lead.outcome}, class {lead.cause_class or 'unknown'}", lead.cause]
            lines += [f"{file.path}:{file.line or 1}: {file.why or ''}" for file in lead.files]
            lines += [*lead.settles, lead.no_action or ""]
            blocks.append("A first pass by fixed rules, which may be wrong:\n" + "\n".join(lines))
        blocks.append(f"Investigate in at most {MAX_TURNS} turns, then call {FILE_REPORT}.")
        return "\n\n".join(blocks)

    def _answer(self, call: ToolCallPart, position: int) -> str:
        self.trace(f"{call.tool_name} {call.args_as_json_str()}")
        if call.tool_name == FILE_REPORT:
            return "received"
        if position >= MAX_CALLS_A_TURN:
            return f"error: at most {MAX_CALLS_A_TURN} calls a turn"
        with self.deadline.enforced():
            return call_tool(call.tool_name, call.args_as_json_str(), self.workspace)

    def _send(self) -> ModelResponse:
        messages = [*self.history, ModelRequest(list(self.unsent))]
        request = model_request(
            self.model,
            messages,
            model_settings={"max_tokens": MAX_TOKENS},
            model_request_parameters=_PARAMETERS,
            instrument=False,
        )
        try:
            response = self.runner.run(asyncio.wait_for(request, self.deadline.remaining))
        except Exception as error:  # the clients raise many types for a malformed response
            if not self.deadline.remaining:
                raise TimeLimitReached from None
            reason = (
                f"the model's server answered {error.status_code}: {str(error.body)[:300]}"
                if isinstance(error, ModelHTTPError)
                else f"the request to the model failed: {str(error)[:300]}"
            )
            raise (NoReport(reason) if self.history else Aborted(reason)) from error
        self.history, self.unsent = [*messages, response], []
        self.workspace.token_counts.append(response.usage.total_tokens)
        return response
