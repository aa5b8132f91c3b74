"""What the daemon's benchmarks share. They read /proc, so they need Linux."""

import itertools
import json
import os
import random
import re
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

COMMAND = [sys.executable, "-m", "streamnars"]
BARRIER = b'{"op":"think","cycles":0,"id":"through"}\n'


def reports(count, seed=0):
    """A taxonomy of 200 kinds, and then sightings of 20,000 things."""
    chance = random.Random(seed)
    for kind in range(1, 200):
        yield f"<kind{kind} --> kind{kind // 4}>.\n"
    for _ in range(count - 199):
        thing = chance.randrange(20_000)
        yield f"<thing{thing} --> kind{thing % 200}>. %{chance.choice((0, 1, 1, 1))};0.5%\n"


def cpu_s(pid):
    """Of all its threads, and of its children that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


class Daemon:
    def __init__(self, process, address, log):
        self.process = process
        self.log = log
        self.address = address

    def cpu_s(self):
        return cpu_s(self.process.pid)

    def memory_mb(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1_024

    @contextmanager
    def connect(self):
        """A function that sends lines, and returns the reply that follows those `skipped`."""
        with socket.create_connection(self.address) as link, link.makefile("rb") as replies:
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

            def call(text, skipped=0):
                link.sendall(text)
                for _ in range(skipped):
                    replies.readline()
                reply = json.loads(replies.readline())
                while reply["type"] == "surprise":
                    reply = json.loads(replies.readline())
                assert reply["type"] != "error", reply
                return reply

            yield call


@contextmanager
def serving(*words):
    command = [*COMMAND, *words, "--tcp", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            log = "".join(itertools.takewhile(lambda line: " ready " not in line, process.stderr))
            port = int(re.search(r"tcp='127\.0\.0\.1:(\d+)", log)[1])
            relay = threading.Thread(target=sys.stderr.writelines, args=[process.stderr])
            relay.start()
            yield Daemon(process, ("127.0.0.1", port), log)
        finally:
            process.terminate()
        relay.join()
    assert process.returncode == 0
