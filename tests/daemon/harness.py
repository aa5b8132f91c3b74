"""Daemons as processes, and plain clients of the line protocol."""

import itertools
import json
import os
import re
import socket
import subprocess
import sys
import time

import httpx

# To test one build against another, name the Python that is to run the daemons.
PYTHON = os.environ.get("STREAMNARS_DAEMON_PYTHON", sys.executable)
COMMAND = [PYTHON, "-m", "streamnars"]
PATIENCE_S = 60
BIRD = "<robin --> bird>"


def report(statement=BIRD, **fields):
    return {"op": "tell", "statement": statement, "positive": 1, "negative": 0, **fields}


def ask(statement=BIRD, **fields):
    return {"op": "ask", "statement": statement, **fields}


def as_bytes(lines):
    texts = (line if isinstance(line, str) else json.dumps(line) for line in lines)
    return "".join(f"{text}\n" for text in texts).encode()


def patched(code):
    """The command line, run after `code`."""
    return [
        PYTHON,
        "-c",
        f"{code}\nimport sys, streamnars.cli\nsys.exit(streamnars.cli.main())",
    ]


def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def environment(directory, **extra):
    inherited = {name: value for name, value in os.environ.items() if name != "STREAMNARS_TOKEN"}
    homes = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"), str(directory))
    return inherited | homes | extra


def command(directory, *args, input="", **extra):
    return subprocess.run(
        [*COMMAND, *args],
        cwd=directory,
        env=environment(directory, **extra),
        input=input,
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
    )


class Line:
    def __init__(self, link):
        self.socket = link
        link.settimeout(PATIENCE_S)
        self.replies = link.makefile("rb")

    def send(self, *lines):
        self.socket.sendall(as_bytes(lines))

    def read(self):
        return json.loads(self.replies.readline())

    def rest(self):
        return [json.loads(line) for line in self.replies]

    def call(self, *lines):
        """Send lines that each get one reply."""
        self.send(*lines)
        return [self.read() for _ in lines]

    def talk(self, *lines):
        """Send lines, and return all that comes until they are answered."""
        self.send(*lines, {"op": "stats", "id": "through"})
        return list(itertools.takewhile(lambda o: o.get("id") != "through", iter(self.read, None)))

    def total(self, statement=BIRD):
        (reply,) = self.call(ask(statement))
        return sum(answer["positive"] for answer in reply["answers"])

    def close(self):
        self.replies.close()
        self.socket.close()


class Daemon:
    """`cleanup` is the ExitStack that ends it, and its clients."""

    def __init__(self, cleanup, directory, args, program=COMMAND, verb="serve", **extra):
        self._cleanup = cleanup
        self.directory = directory
        self._log = directory / f"daemon-{time.monotonic_ns()}.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*program, verb, *args],
                cwd=directory,
                env=environment(directory, **extra),
                stderr=log,
            )
        cleanup.callback(self.kill)
        until(lambda: " ready " in self.log or self.process.poll() is not None)
        assert " ready " in self.log, self.log
        found = re.findall(r"(tcp|udp|http)='([\d.]+):(\d+)'", self.log)
        self.at = {kind: (host, int(port)) for kind, host, port in found}

    @property
    def log(self):
        return self._log.read_text()

    def connect(self):
        return self.adopt(socket.create_connection(self.at["tcp"]))

    def adopt(self, link):
        line = Line(link)
        self._cleanup.callback(line.close)
        return line

    def http(self, scheme="http", verify=False):
        url = "{}://{}:{}".format(scheme, *self.at["http"])
        client = httpx.Client(base_url=url, timeout=PATIENCE_S, trust_env=False, verify=verify)
        return self._cleanup.enter_context(client)

    def metric(self, name):
        text = self.http().get("/metrics").text
        return float(re.search(rf"^streamnars_{re.escape(name)} (.+)$", text, re.MULTILINE)[1])

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE_S) == 0, self.log
        assert "Traceback" not in self.log
