"""Hypercorn on one accepted connection.

Its own accept loop has no limit on connections, ends the whole server on one connection's error,
and cannot be rid of a client that stops reading. So the daemon accepts, and hands over streams.
"""

from typing import Any

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.typing import ConnectionState

from streamnars.daemon.context import Context
from streamnars.daemon.http.api import Api
from streamnars.daemon.lines import linger
from streamnars.protocol.outputs import encode_output
from streamnars.records import Error


class Http:
    def __init__(self, context: Context) -> None:
        application: Any = Api(context)
        self._application = ASGIWrapper(application)
        self._config = Config()
        self._config.include_server_header = False
        self._config.ssl_handshake_timeout = 10
        self._worker = WorkerContext(None)

    async def serve(self, stream: Any) -> None:
        await TCPServer(self._application, self._config, self._worker, ConnectionState({}), stream)

    async def stop(self) -> None:
        """Close the connections that are between requests, and the others after theirs."""
        await self._worker.terminated.set()

    @staticmethod
    async def turn_away(stream: trio.abc.Stream, message: str) -> None:
        body = encode_output(Error(message))
        head = b"HTTP/1.1 503 \r\nconnection: close\r\ncontent-length: %d\r\n\r\n" % len(body)
        await stream.send_all(head + body)
        await linger(stream)
