"""A scripted stand-in for a model's server, on loopback, in any of the three protocols."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """An answer given as it stands."""

    status: int
    body: str = '{"error": {"type": "error", "message": "made up"}}'
    headers: dict = field(default_factory=dict)


SILENCE = object()


class ModelServer(ThreadingHTTPServer):
    """Each step of `script` is a text, a list of `(tool, arguments)`, a `Raw` or `SILENCE`.

    The last step repeats for ever.
    """

    def __init__(self, protocol):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.protocol = protocol
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = []
        self.requests = []
        self.headers = []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def tool_results(self):
        """Every tool's answer in the last request."""
        request = json.loads(self.requests[-1])
        if self.protocol == "responses":
            return [item["output"] for item in _items(request, "function_call_output")]
        messages = request["messages"]
        if self.protocol == "openai":
            return [message["content"] for message in messages if message["role"] == "tool"]
        results = [b["content"] for b in _blocks(messages) if b["type"] == "tool_result"]
        return [r if isinstance(r, str) else "".join(b["text"] for b in r) for r in results]


def _blocks(messages):
    return [block for m in messages if isinstance(m["content"], list) for block in m["content"]]


def _items(request, kind):
    return [item for item in request.get("input", []) if item.get("type") == kind]


def _every_call_is_answered(request):
    """The real APIs refuse a conversation with a call left open."""
    messages = request.get("messages", [])
    asked = [call["id"] for m in messages for call in m.get("tool_calls", [])]
    asked += [block["id"] for block in _blocks(messages) if block["type"] == "tool_use"]
    answered = [m["tool_call_id"] for m in messages if m["role"] == "tool"]
    answered += [b["tool_use_id"] for b in _blocks(messages) if b["type"] == "tool_result"]
    asked += [item["call_id"] for item in _items(request, "function_call")]
    answered += [item["call_id"] for item in _items(request, "function_call_output")]
    return asked == answered


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        turn = len(server.requests)
        server.requests.append(body)
        server.headers.append(self.headers)
        step = server.script[min(turn, len(server.script) - 1)]
        path, build = _PROTOCOLS[server.protocol]
        if step is SILENCE:
            server.closing.wait()
            return
        if self.path.partition("?")[0] != path:
            step = Raw(404)
        elif not _every_call_is_answered(json.loads(body)):
            step = Raw(400)
        elif not isinstance(step, Raw):
            text, calls = (step, []) if isinstance(step, str) else (None, step)
            calls = [(f"call_{turn}_{n}", *call) for n, call in enumerate(calls)]
            step = Raw(200, json.dumps(build(text, calls)))
        self.send_response(step.status)
        for name, value in {"Content-Type": "application/json", **step.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(step.body.encode())

    def log_message(self, *arguments):
        pass


def _openai(text, calls):
    tool_calls = [
        {
            "id": call_id,
            "type": "function",
            "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
        }
        for call_id, name, a in calls
    ]
    message = {"role": "assistant", "content": text, "tool_calls": tool_calls or None}
    reason = "tool_calls" if calls else "stop"
    return {
        "id": "made-up",
        "object": "chat.completion",
        "created": 1,
        "model": "made-up",
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    }


def _responses(text, calls):
    output = [
        {
            "type": "function_call",
            "id": f"fc_{call_id}",
            "call_id": call_id,
            "name": name,
            "arguments": a if isinstance(a, str) else json.dumps(a),
        }
        for call_id, name, a in calls
    ]
    content = [{"type": "output_text", "text": text, "annotations": []}]
    message = {"type": "message", "id": "msg_1", "role": "assistant", "content": content}
    thought = {
        "type": "reasoning",
        "id": "rs_1",
        "summary": [],
        "encrypted_content": "made-up-thought",
    }
    return {
        "id": "made-up",
        "object": "response",
        "created_at": 1,
        "model": "made-up",
        "status": "completed",
        "output": [thought, *(output or [message | {"status": "completed"}])],
        "usage": {
            "input_tokens": 1,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": 1,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": 2,
        },
    }


def _anthropic(text, calls):
    uses = [{"type": "tool_use", "id": i, "name": name, "input": a} for i, name, a in calls]
    return {
        "id": "made-up",
        "type": "message",
        "role": "assistant",
        "model": "made-up",
        "content": uses or [{"type": "text", "text": text}],
        "stop_reason": "tool_use" if calls else "end_turn",
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }


_PROTOCOLS = {
    "openai": ("/v1/chat/completions", _openai),
    "responses": ("/v1/responses", _responses),
    "anthropic": ("/v1/messages", _anthropic),
}
