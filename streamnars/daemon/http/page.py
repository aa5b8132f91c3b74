"""The live page, and the read-only views of memory that it shows."""

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from streamnars.control import survey
from streamnars.control.reasoner import Reasoner
from streamnars.daemon.durable import DurableEngine
from streamnars.daemon.http.messages import HEADERS, JSON, parameters
from streamnars.errors import InputError
from streamnars.page import document
from streamnars.page.overview import Overview
from streamnars.records import Subscribe


class Page:
    """It listens from the daemon's start, so that a page opened later shows what it missed."""

    def __init__(self, engine: DurableEngine) -> None:
        self._engine = engine
        self._overview = Overview()
        engine.connect(self._overview.hear).enqueue([Subscribe()])
        self.routes = [
            Route("/", _index),
            Route("/page/{name}", _asset),
            Route("/survey", self._survey),
            Route("/neighbours", self._neighbours),
        ]

    async def _survey(self, request: Request) -> Response:
        return _json(self._overview.of(self._reasoner()))

    async def _neighbours(self, request: Request) -> Response:
        fields = parameters(request)
        if list(fields) != ["term"]:
            raise InputError("give one parameter, term, such as /neighbours?term=robin")
        return _json(survey.neighbours(self._reasoner().memory, fields["term"]))

    def _reasoner(self) -> Reasoner:
        if self._engine.halted:
            raise HTTPException(503, "memory is being read back from disk")
        return self._engine.reasoner


async def _index(request: Request) -> Response:
    headers = {**HEADERS, "Content-Security-Policy": document.LIVE_POLICY}
    return HTMLResponse(document.live(), 200, headers)


async def _asset(request: Request) -> Response:
    name = request.path_params["name"]
    media_type = document.MEDIA_TYPES.get(name.rpartition(".")[2])
    if media_type is None or name not in document.assets():
        raise HTTPException(404)
    return Response(document.assets()[name], 200, HEADERS, media_type)


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), 200, HEADERS, JSON)
