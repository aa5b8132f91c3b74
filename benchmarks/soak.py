"""Ever new terms, ids, sources and events into a daemon. Memory and disk must go flat."""

import argparse
import itertools
import json
import math
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from _daemon import BARRIER, serving

BATCH = 2_000
PERIODS = 10
GROWTH = 1.1  # allowed, from the peak of periods 3 to 6 to that of the last four


def batch(start):
    records = [
        {
            "op": "tell",
            "statement": f"<thing{n} --> kind{n // 20}>"
            if n % 20
            else f"<kind{n // 20} --> group{n // 400}>",
            "evidence": f"e{n}",
            "source": f"s{n // 50}",
        }
        for n in range(start, start + BATCH)
    ]
    for n in range(start + 2, start + BATCH, 5):
        context = f"case{n // 25}"
        statement = f"<{context} --> [step{n % 25}-{n // 10_000}]>"
        records[n - start].update(statement=statement, event=True, context=context)
    return "".join(json.dumps(record) + "\n" for record in records).encode() + BARRIER


def disk_mb(directory):
    size = 0
    for path in Path(directory).iterdir():
        with suppress(FileNotFoundError):
            size += path.stat().st_size
    return size / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--rate", type=float, default=math.inf, help="the most inputs a second")
    args = parser.parse_args()
    starts, peaks = itertools.count(0, BATCH), []
    print(f"{'seconds':>8} {'inputs':>12} {'memory MB':>10} {'disk MB':>8}")
    with tempfile.TemporaryDirectory() as state, serving("serve", "--state", state) as daemon:
        began = time.monotonic()
        for period in range(1, PERIODS + 1):
            memory = disk = 0.0
            with daemon.connect() as call:
                while time.monotonic() < began + args.seconds * period / PERIODS:
                    start = next(starts)
                    time.sleep(max(0, began + start / args.rate - time.monotonic()))
                    call(batch(start))
                    question = {
                        "op": "ask",
                        "statement": f"<thing{start + 1} --> group{start // 400}>",
                    }
                    call(json.dumps(question).encode() + b"\n")
                    memory, disk = max(memory, daemon.memory_mb()), max(disk, disk_mb(state))
                inputs = call(b"*stats\n")["inputs"]
            peaks.append((memory, disk))
            elapsed_s = time.monotonic() - began
            print(f"{elapsed_s:8.0f} {inputs:12,} {memory:10.0f} {disk:8.1f}", flush=True)
    growth = [max(column[6:]) / max(column[2:6]) for column in zip(*peaks, strict=True)]
    print("late peak over earlier peak: memory {:.2f}, disk {:.2f}".format(*growth))
    return max(growth) > GROWTH


if __name__ == "__main__":
    sys.exit(main())
