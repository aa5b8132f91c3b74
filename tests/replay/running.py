"""The command line, run as a user runs it."""

import json
import subprocess
import sys

COMMAND = [sys.executable, "-m", "streamnars"]


def as_log(lines):
    return "".join((x if isinstance(x, str) else json.dumps(x)) + "\n" for x in lines).encode()


def run(folder, *arguments, stdin=b""):
    done = subprocess.run(
        [*COMMAND, *arguments], cwd=folder, input=stdin, capture_output=True, timeout=60
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr
    return done


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]
