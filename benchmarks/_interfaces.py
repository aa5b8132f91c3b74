"""The five ways in, each as a session that takes lines and reports the CPU time they cost.

A session starts from the directory `state`, if that exists. `stop` leaves its memory there.
"""

import gc
import http.client
import re
import socket
import subprocess
import threading
import time

import _process
import trio
from _daemon import COMMAND

import streamnars
from streamnars.collector import tune_collector
from streamnars.protocol.lines import decode
from streamnars.protocol.outputs import decode_output

LINES_IN_LIST = 100
LINES_IN_REQUEST = 1_000
_LAST = '{"op":"stats","id":"last"}'


def _parts(lines, size):
    return [lines[at : at + size] for at in range(0, len(lines), size)]


def _bytes(lines):
    return "".join(f"{line}\n" for line in lines).encode()


class Session:
    """`start_s` is what starting cost."""

    def feed(self, lines, standing=False):
        """The CPU seconds, and the outputs, of which the last is the statistics."""
        spent_s, outputs = self._feed([*lines, _LAST], standing)
        errors = [output for output in outputs if output.type == "error"]
        assert not errors, errors[0]
        return spent_s, outputs

    def close(self):
        """End at once. For a daemon, that is a crash."""


class Core(Session):
    def __init__(self, settings, state):
        # As the commands do, or the ratios would flatter them.
        gc.unfreeze()
        gc.collect()
        tune_collector()
        self._state, start = state, time.process_time()
        config = streamnars.load_config(None, settings)
        self._reasoner = streamnars.load(state) if state.exists() else streamnars.Reasoner(config)
        self.start_s = time.process_time() - start

    def _feed(self, lines, standing):
        reasoner, outputs, start = self._reasoner, [], time.process_time()
        for line in lines:
            if line is _LAST:
                outputs += reasoner.updates()
            reply = reasoner.step(decode(line))
            if reply is not None:
                outputs.append(reply)
        return time.process_time() - start, outputs

    def stop(self):
        start = time.process_time()
        streamnars.save(self._reasoner, self._state)
        return time.process_time() - start

    def close(self):
        del self._reasoner


class Embedded(Core):
    """`ingest` from a channel of lists, on the wall clock."""

    def _feed(self, lines, standing):
        return trio.run(self._ingest, _parts(lines[:-1], LINES_IN_LIST))

    async def _ingest(self, parts):
        async def produce(send):
            async with send:
                for part in parts:
                    await send.send(part)

        send, receive = trio.open_memory_channel(10)
        async with streamnars.open_reasoner(self._reasoner) as nars, trio.open_nursery() as nursery:
            await nars.statistics()
            outputs, start = [], time.process_time()
            nursery.start_soon(produce, send)
            await nars.ingest(receive, on_output=outputs.append)
            outputs.append(await nars.statistics())
            return time.process_time() - start, outputs


class _Command(Session):
    def _start(self, arguments, settings, **pipes):
        options = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
        self._process = subprocess.Popen([*COMMAND, *arguments, *options], **pipes)

    def _feed(self, lines, standing):
        texts = self._prepare(lines, standing)
        start = _process.cpu_s(self._process)
        replies = self._exchange(texts)
        spent_s = _process.cpu_s(self._process) - start
        return spent_s, [decode_output(reply) for reply in replies]

    def _prepare(self, lines, standing):
        return _bytes(lines)

    def _exchange(self, text):
        def write():
            self._writer.write(text)
            self._writer.flush()

        writing = threading.Thread(target=write)
        writing.start()
        replies = []
        for reply in self._reader:
            replies.append(reply)
            if b'"id":"last"' in reply:
                writing.join()
                return replies
        raise EOFError("the reasoner ended before its last reply")

    def _await_start(self):
        self.feed([])
        self.start_s = _process.cpu_s(self._process)

    def stop(self):
        before_s = _process.cpu_s(self._process)
        self._ask_to_stop()
        spent_s = _process.reap(self._process).cpu_s - before_s
        assert self._process.returncode == 0
        return spent_s

    def close(self):
        with self._process:
            self._process.kill()


class Replay(_Command):
    def __init__(self, settings, state):
        stored = ["--save", state, *(["--load", state] if state.exists() else [])]
        arguments = ["replay", "-", "--format", "jsonl", *stored]
        self._start(arguments, settings, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._writer, self._reader = self._process.stdin, self._process.stdout
        self._await_start()

    def _ask_to_stop(self):
        self._writer.close()


class _Served(_Command):
    def __init__(self, settings, state):
        arguments = ["serve", self.listener, "127.0.0.1:0", "--state", state]
        self._start(arguments, settings, stderr=subprocess.PIPE, text=True)
        ports = (re.search(r"127\.0\.0\.1:(\d+)", entry) for entry in self._process.stderr)
        self._connect(int(next(filter(None, ports))[1]))
        self._await_start()

    def _ask_to_stop(self):
        self._disconnect()
        self._process.terminate()

    def close(self):
        self._disconnect()
        super().close()


class Tcp(_Served):
    """One connection, which sends without waiting for replies."""

    listener = "--tcp"

    def _connect(self, port):
        with socket.create_connection(("127.0.0.1", port)) as link:
            self._writer, self._reader = link.makefile("wb"), link.makefile("rb")

    def _disconnect(self):
        self._writer.close()
        self._reader.close()


class Http(_Served):
    """Requests in turn. Watches and operations end with their request, so they get just one."""

    listener = "--http"

    def _connect(self, port):
        self._link = http.client.HTTPConnection("127.0.0.1", port)

    def _disconnect(self):
        self._link.close()

    def _prepare(self, lines, standing):
        # The daemon closes a connection that has been idle.
        self._link.close()
        return [
            _bytes(part) for part in _parts(lines, len(lines) if standing else LINES_IN_REQUEST)
        ]

    def _exchange(self, bodies):
        replies = []
        for body in bodies:
            self._link.request("POST", "/records", body)
            replies += self._link.getresponse().read().splitlines()
        return replies


INTERFACES = {"core": Core, "async": Embedded, "replay": Replay, "tcp": Tcp, "http": Http}
DURABLE = ("tcp", "http")
