"""The HTTP API."""

from collections.abc import Iterable
from typing import Any

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from streamnars.daemon.context import Context
from streamnars.daemon.durable import DurableEngine
from streamnars.daemon.http.events import Events
from streamnars.daemon.http.guard import objection
from streamnars.daemon.http.messages import (
    HEADERS,
    JSON,
    batches,
    document,
    failure,
    only_watches,
    parameters,
    question,
    read_body,
    record_on,
)
from streamnars.daemon.http.metrics import registry_for
from streamnars.daemon.http.page import Page
from streamnars.errors import InputError
from streamnars.protocol.lines import encode
from streamnars.protocol.outputs import encode_output
from streamnars.records import Error, Output, Stats
from streamnars.runtime.feed import Item, refusal
from streamnars.runtime.interface import NOT_STORED
from streamnars.runtime.items import split

REPLY_BYTES = 32_000_000
_LINES = "application/x-ndjson"


class _Replies:
    """The outputs of one request, and the status that they add up to."""

    def __init__(self, context: Context) -> None:
        self.client = context.engine.connect(self._put)
        self.body = bytearray()
        self.status = 200

    def _put(self, output: Output) -> None:
        self.body += encode_output(output)
        if isinstance(output, Error):
            self.status = max(self.status, 503 if output.message.startswith(NOT_STORED) else 400)
        if len(self.body) > REPLY_BYTES:
            self.client.abandon()

    def cut_short(self, line: int) -> None:
        message = f"the replies passed {REPLY_BYTES} bytes; from this line on, none was read"
        self.body += encode_output(Error(message, line=line))
        self.status = 413


class Api:
    """The ASGI application."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._registry = registry_for(context)
        routes = [
            Route("/records", self._records, methods=["POST"]),
            Route("/ask", self._ask, methods=["GET", "POST"]),
            Route("/watch", self._watch, methods=["GET", "POST"]),
            Route("/parse", self._parse, methods=["POST"]),
            Route("/stats", self._stats),
            Route("/healthz", self._health),
            Route("/metrics", self._metrics),
        ]
        if isinstance(context.engine, DurableEngine):
            routes += Page(context.engine).routes
        handlers: Any = dict.fromkeys((HTTPException, InputError, ClientDisconnect), _explain)
        self._routed = Starlette(routes=routes, exception_handlers=handlers)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await send({"type": "websocket.close"})
        elif refused := objection(self._context, scope["path"], Headers(scope=scope)):
            self._context.counters.turned_away += 1
            challenge = {"WWW-Authenticate": "Bearer"} if refused[0] == 401 else None
            await failure(*refused, challenge)(scope, receive, send)
        else:
            await self._routed(scope, receive, send)

    async def _records(self, request: Request) -> Response:
        body = await read_body(self._context, request)
        return await self._run(batches(body, request.headers.get("content-type", "")), _LINES)

    async def _ask(self, request: Request) -> Response:
        if request.method != "POST":
            return await self._run([[question("ask", parameters(request))]], JSON)
        fields = document(await read_body(self._context, request))
        if not isinstance(fields, dict):
            raise InputError('the body must be a JSON object, such as {"statement": "<a --> ?x>"}')
        return await self._run([[question("ask", fields)]], JSON)

    async def _parse(self, request: Request) -> Response:
        lines = split(await read_body(self._context, request))
        record = record_on(lines[0]) if len(lines) == 1 else None
        if record is None:
            raise InputError("give one sentence or record")
        return Response(encode(record), 200, HEADERS, JSON)

    async def _stats(self, request: Request) -> Response:
        return await self._run([[Stats()]], JSON)

    async def _health(self, request: Request) -> Response:
        if self._context.engine.refusal is not None:
            return JSONResponse({"status": "refusing input"}, 503, HEADERS)
        return JSONResponse({"status": "ok"}, 200, HEADERS)

    async def _metrics(self, request: Request) -> Response:
        return Response(generate_latest(self._registry), 200, HEADERS, CONTENT_TYPE_PLAIN_0_0_4)

    async def _watch(self, request: Request) -> Response:
        """Watch each `statement` given. Nothing is streamed unless all of them are taken."""
        if request.method == "POST":
            lines = split(await read_body(self._context, request))
            return Events(self._context, only_watches(lines))
        fields = parameters(request, repeatable="statement")
        statements: list[Any] = request.query_params.getlist("statement") or [None]
        watches: list[Item] = [question("watch", fields | {"statement": s}) for s in statements]
        return Events(self._context, watches)

    async def _run(self, parts: Iterable[list[Item]], media_type: str) -> Response:
        replies = _Replies(self._context)
        client = replies.client
        line, work_s = 1, 0.0
        try:
            for items in parts:
                count = len(items)
                if len(replies.body) <= REPLY_BYTES:
                    batch = client.enqueue(items, line)
                    before_s = client.spent_s
                    await batch.done.wait()
                    work_s += client.spent_s - before_s
                    line += len(items)
                    if len(items) == count:
                        continue
                if count:
                    replies.cut_short(line)
                    break
            if client.standing:
                await client.enqueue([], flush=True).done.wait()
        finally:
            client.close()
        headers = {**HEADERS, "Server-Timing": f"work;dur={1_000 * work_s:.2f}"}
        return Response(bytes(replies.body), replies.status, headers, media_type)


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return failure(error.status_code, error.detail, error.headers)
    if isinstance(error, InputError):
        return failure(400, refusal(error, None, None, None))
    return failure(400, "the request was cut off")
