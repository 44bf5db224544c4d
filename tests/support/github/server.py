"""The server: it checks credentials and permissions, logs each request, and fails on demand."""

import functools
import json
import secrets
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.github.protocol import ROUTES, Refusal, Reply, Request
from tests.support.github.world import World

APP_ID = "4242"
WEBHOOK_SECRET = "made-up-webhook-secret"
PERSONAL_TOKEN = "made-up-personal-token"
HANG_UP = Reply(0)
"""Closes the connection without an answer."""


@functools.cache
def app_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def primary_limit(seconds, status=403):
    headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time() + seconds))}
    if status == 200:
        errors = [{"type": "RATE_LIMIT", "code": "graphql_rate_limit", "message": "Exceeded"}]
        return Reply(200, {"errors": errors}, headers)
    return Reply(status, {"message": "API rate limit exceeded"}, headers)


def secondary_limit(retry_after=None, status=403):
    headers = {"retry-after": str(retry_after)} if retry_after else {}
    return Reply(status, {"message": "You have exceeded a secondary rate limit."}, headers)


@dataclass
class Fault:
    reply: Reply | Callable
    when: str | Callable
    times: float
    after: int

    def strikes(self, request):
        text = request.path + request.query
        if not (self.when(request) if callable(self.when) else self.when in text):
            return False
        self.after -= 1
        return -self.times <= self.after < 0


class GitHub(World):
    """`prefix="/api/v3"` makes it an Enterprise Server."""

    def __init__(self, folder, prefix=""):
        super().__init__()
        self.prefix = prefix
        self.page_size = 100
        """No page of any list is longer."""
        self.most_at_once = 100
        """A query that reads more pull requests than this times out."""
        self.most_listed = 2000
        """As `most_at_once`, for a list that asks only for numbers and times."""
        self.latency = 0
        """The seconds that each answer takes."""
        self.time_out_seconds = 0
        """How long a query runs before it times out. GitHub allows 10."""
        self.trickle_seconds = 0
        """The pause before each byte of an answer's body."""
        self.spread_seconds = 0
        """How long a new token is refused."""
        self.sleep = time.sleep
        """How it spends that time. With `waits.append`, only its own clock moves."""
        self.time_outs = 0
        self.requests, self.writes, self.crashes, self.faults = [], [], [], []
        self.waits = []
        """The seconds of each wait. In this process the client waits by the stand-in's clock."""
        self.points = 0
        """What the GraphQL queries so far have cost, by GitHub's formula."""
        self.unknown_fields = set()
        """GraphQL fields that this server is too old to have."""
        self.hides_collaborators = False
        """Whether GraphQL refuses to list a repository's collaborators."""
        self.tokens = {}
        self.key_path = folder / "app.pem"
        self.key_path.write_bytes(
            app_key().private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.TraditionalOpenSSL,
                serialization.NoEncryption(),
            )
        )
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}{prefix}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()
        assert not self.crashes, self.crashes[0]
        assert not self.writes, f"GitHub was sent a write: {self.writes[0]}"

    @property
    def env(self):
        """The variables that point a `graft` process here."""
        return {
            "GITHUB_API_URL": self.url,
            "GITHUB_APP_ID": APP_ID,
            "GITHUB_APP_PRIVATE_KEY_PATH": str(self.key_path),
            "GITHUB_WEBHOOK_SECRET": WEBHOOK_SECRET,
        }

    @property
    def queries(self):
        return {request.query for request in self.requests} - {""}

    def now(self):
        return time.time() + sum(self.waits)

    def fail(self, reply, when="", times=1, after=0):
        """Give `reply` to requests whose path or query holds `when`, once `after` have passed.

        Either may be a function of the request. A reply of None lets the request through.
        """
        self.faults.append(Fault(reply, when, times, after))

    def answer(self, request):
        self.requests.append(request)
        if self.latency:
            self.sleep(self.latency)
        for fault in self.faults:
            if fault.strikes(request) and (
                reply := fault.reply(request) if callable(fault.reply) else fault.reply
            ):
                return reply
        for method, pattern, needs, as_app, handler in ROUTES:
            if method == request.method and (match := pattern.fullmatch(request.path)):
                self._authenticate(request, as_app)
                if not request.may_read(needs):
                    accepted = {"X-Accepted-GitHub-Permissions": f"{needs}=read"}
                    raise Refusal(403, "Resource not accessible by integration", accepted)
                reply = handler(request, *match.groups())
                return reply if isinstance(reply, Reply) else Reply(200, reply)
        if request.method != "GET":
            self.writes.append(f"{request.method} {request.path}")
        raise Refusal(404, "Not Found")

    def time_out(self):
        self.time_outs += 1
        if self.time_out_seconds:
            self.sleep(self.time_out_seconds)
        raise Refusal(502, "We couldn't respond to your request in time.")

    def issue_token(self, team):
        token = f"ghs_{APP_ID}_{secrets.token_urlsafe(20)}.{secrets.token_urlsafe(20)}"
        self.tokens[token] = (team, dict(team.permissions), self.now() + 3600)
        return token

    def _authenticate(self, request, as_app):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if as_app:
            try:
                claims = jwt.decode(token, app_key().public_key(), ["RS256"], issuer=APP_ID)
            except jwt.InvalidTokenError:
                raise Refusal(401, "A JSON web token could not be decoded") from None
            if claims["exp"] > time.time() + 600:
                raise Refusal(401, "'Expiration time' claim ('exp') is too far in the future")
        elif token != PERSONAL_TOKEN:
            request.team, request.permissions, expiry = self.tokens.get(token, (None, None, 0))
            is_new = self.spread_seconds and self.now() < expiry - 3600 + self.spread_seconds
            if is_new or expiry <= self.now() or request.team.id not in self.teams:
                raise Refusal(401, "Bad credentials")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # tests kill their clients
            super().handle()

    def serve(self):
        github, url = self.server.github, urlsplit(self.path)
        length = int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < length:
            return
        graphql = "/api/graphql" if github.prefix else "/graphql"
        if url.path == graphql:
            path = "/graphql"
        elif url.path.startswith(github.prefix) and not url.path.endswith("/graphql"):
            path = unquote(url.path.removeprefix(github.prefix))
        else:
            path = "/nowhere"
        params = dict(parse_qsl(url.query))
        request = Request(
            github, self.command, path, params, self.headers, json.loads(body or "{}")
        )
        try:
            reply = github.answer(request)
        except Refusal as refusal:
            reply = refusal.reply
        except Exception:
            github.crashes.append(traceback.format_exc())
            reply = Reply(418)
        if reply is HANG_UP:
            self.close_connection = True
            return
        content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        while github.trickle_seconds and content:
            time.sleep(github.trickle_seconds)
            content = content[self.wfile.write(content[:1]) :]
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def log_message(self, *arguments):
        pass
