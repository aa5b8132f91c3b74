"""Fire-and-forget evidence: each datagram holds whole lines, and nothing is sent back."""

import socket
import struct
import sys

import trio

from streamnars.client.hello import read_hello
from streamnars.daemon.context import Context
from streamnars.daemon.oneway import Complaints, restricted
from streamnars.errors import InputError
from streamnars.records import Error, Output, Tell
from streamnars.runtime.feed import Item
from streamnars.runtime.items import split

QUEUED_BYTES = 2_000_000
_DATAGRAM_BYTES = 65_536
_BURST_BYTES = 32_000  # read in one turn
_OVERHEAD_BYTES = 100  # so that empty datagrams count too
_SO_RXQ_OVFL = 40  # Linux: attach the count of datagrams that the system dropped


class _Receiver:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._counters = context.counters
        self._complaints = Complaints("a line sent by UDP was refused")

    def hear(self, output: Output) -> None:
        if isinstance(output, Error):
            self._counters.udp_errors += 1
            self._complaints.make(cause=output.message)

    def unpack(self, datagram: bytes) -> list[Item]:
        # A web page can have a browser send STUN here, with text of its choosing inside.
        if b"\0" in datagram:
            return self._drop("binary")
        lines = split(datagram)
        try:
            hello = read_hello(lines[0]) if lines else None
        except InputError:
            return self._drop("token")
        if not self._context.accepts(hello.token if hello else None):
            return self._drop("token")
        return [restricted(line, (Tell,)) for line in (lines[1:] if hello else lines)]

    def _drop(self, reason: str) -> list[Item]:
        self._counters.dropped[reason] += 1
        return []


async def serve_udp(context: Context, port: socket.socket) -> None:
    counters = context.counters
    receiver = _Receiver(context)
    client = context.engine.connect(receiver.hear)
    sizes: list[int] = []  # of the batches still queued
    port.setblocking(False)
    port.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, QUEUED_BYTES)
    if sys.platform == "linux":
        port.setsockopt(socket.SOL_SOCKET, _SO_RXQ_OVFL, 1)
    with context.until_stopping():
        while True:
            await trio.lowlevel.wait_readable(port)
            del sizes[: max(0, len(sizes) - len(client.queue))]
            overloaded = sum(sizes) > QUEUED_BYTES
            items: list[Item] = []
            size = 0
            while size < _BURST_BYTES:
                try:
                    datagram, extras, _, _ = port.recvmsg(_DATAGRAM_BYTES, socket.CMSG_SPACE(4))
                except OSError:
                    break
                for _, _, count in extras:
                    counters.dropped["system"] = struct.unpack("I", count)[0]
                counters.datagrams += 1
                size += len(datagram) + _OVERHEAD_BYTES
                if overloaded:
                    counters.dropped["overload"] += 1
                else:
                    items += receiver.unpack(datagram)
            if items:
                sizes.append(size)
                client.enqueue(items)
    await client.enqueue([]).done.wait()
