"""A private network for Ray, which would otherwise reach for addresses beyond this machine."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

VALKEY = shutil.which("valkey-server") or shutil.which("redis-server")
# In a process namespace too, so that nothing started inside can outlive the command.
UNSHARE = ["unshare", "--map-root-user", "--net", "--uts", "--pid", "--kill-child", "--mount-proc"]
SET_UP = 'hostname localhost && ip link set lo up && "$@"'


def obstacle():
    """Why a cluster cannot be run here, if it cannot."""
    if not (VALKEY and find_spec("ray") and find_spec("coredis")):
        return "needs the extra `cluster`, and valkey-server or redis-server"
    if (
        not shutil.which("unshare")
        or subprocess.run(command("true"), capture_output=True).returncode
    ):
        return "needs unshare and ip, and the right to make a network namespace"
    return None


def command(*words):
    return [*UNSHARE, "sh", "-c", SET_UP, "sh", *words]


def is_isolated():
    interfaces = [name for _, name in socket.if_nameindex()]
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    return "STREAMNARS_ISOLATED" in os.environ and "lo" in interfaces and not routes


def run_isolated(*words, **options):
    # Ray's sockets are named after its directory, which must therefore be short.
    with tempfile.TemporaryDirectory(prefix="r") as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}\n")
        settings = {
            "STREAMNARS_ISOLATED": "1",
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }
        return subprocess.run(command(*words), env=os.environ | settings, **options)


class Valkey:
    """A server on loopback that loses nothing. It may be killed and started again."""

    def __init__(self, directory, port=6379):
        self.port = port
        self.url = f"redis://127.0.0.1:{port}"
        self._directory = directory

    def start(self, *options):
        place = ["--bind", "127.0.0.1", "--port", str(self.port), "--dir", str(self._directory)]
        durable = ["--appendonly", "yes", "--appendfsync", "always", "--save", ""]
        self.process = subprocess.Popen(
            [VALKEY, *place, *durable, *options], stdout=subprocess.DEVNULL
        )
        while self.process.poll() is None:
            try:
                if self.call("PING") == b"+PONG":
                    return
            except ConnectionError:
                pass
            time.sleep(0.02)
        raise RuntimeError("Valkey did not start")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def call(self, *words):
        return self.pipeline([words])[0]

    def pipeline(self, commands):
        """The replies, which must be numbers or texts of one line."""
        text = b""
        for words in commands:
            fields = [word if isinstance(word, bytes) else str(word).encode() for word in words]
            text += b"*%d\r\n" % len(fields)
            text += b"".join(b"$%d\r\n%b\r\n" % (len(field), field) for field in fields)
        with (
            socket.create_connection(("127.0.0.1", self.port)) as link,
            link.makefile("rb") as file,
        ):
            link.sendall(text)
            heads = (file.readline() for _ in commands)
            return [(file.readline() if head[:1] == b"$" else head).strip() for head in heads]


@contextmanager
def running_valkey(directory, port=6379):
    valkey = Valkey(directory, port)
    valkey.start()
    try:
        yield valkey
    finally:
        valkey.kill()
