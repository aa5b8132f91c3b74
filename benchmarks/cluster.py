"""Input rate with one shard and with two, and the gateway's CPU beside the shards'.

It puts itself in a private network namespace, as the tests do, and needs what they need.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from _daemon import BARRIER, cpu_s, serving

sys.path.append(str(Path(__file__).parents[1]))
from tests.cluster.isolation import is_isolated, obstacle, run_isolated, running_valkey

CLIENTS = 8
SITES = 64
BATCH = 2_000


def sightings(count, acknowledged):
    """Of 20,000 things, each of which is seen at one site."""
    chance = random.Random(0)
    for number in range(count):
        thing = chance.randrange(20_000)
        record = {
            "op": "tell",
            "statement": f"<thing{thing} --> kind{thing % 200}>",
            "frequency": chance.choice((0, 1, 1, 1)),
            "confidence": 0.5,
            "source": f"site{thing % SITES}",
        }
        yield json.dumps(record | {"id": number} if acknowledged else record) + "\n"


def flood(gateway, lines, acknowledged):
    def write(own):
        with gateway.connect() as call:
            for start in range(0, len(own), BATCH):
                batch = own[start : start + BATCH]
                call("".join(batch).encode() + BARRIER, len(batch) if acknowledged else 0)

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(write, (lines[client::CLIENTS] for client in range(CLIENTS))))


def measure(valkey, shards, inputs, acknowledged):
    lines = list(sightings(inputs, acknowledged))
    options = ["--shards", str(shards), "--name", f"{shards} {acknowledged}"]
    with serving("cluster", *options) as gateway:
        with gateway.connect() as call:
            taxonomy = "".join(f"<kind{kind} --> kind{kind // 4}>.\n" for kind in range(1, 200))
            call(taxonomy.encode() + BARRIER)
        pids = [gateway.process.pid, valkey.process.pid, *re.findall(r"pid=(\d+)", gateway.log)]
        before, start = list(map(cpu_s, pids)), time.perf_counter()
        flood(gateway, lines, acknowledged)
        wall_s = time.perf_counter() - start
        costs = [(cpu_s(pid) - old) / inputs * 1e6 for pid, old in zip(pids, before, strict=True)]
        with gateway.connect() as call:
            assert call(b"*stats\n")["inputs"] == inputs + 199 * shards
    own, log, *each = costs
    print(
        f"{shards:6} {'each line' if acknowledged else 'each batch':>11} {inputs / wall_s:9,.0f} "
        f"{own:8.2f} {log:7.2f} {sum(each):7.2f} {own / sum(each):14.2f}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=int, default=1_000_000)
    args = parser.parse_args()
    if not is_isolated():
        return obstacle() or run_isolated(sys.executable, *sys.argv).returncode
    print("                             CPU microseconds for each input")
    print("shards       reply  inputs/s  gateway  Valkey  shards  gateway/shards")
    with tempfile.TemporaryDirectory() as directory, running_valkey(directory) as valkey:
        for shards, acknowledged in ((1, False), (2, False), (2, True)):
            measure(valkey, shards, args.inputs, acknowledged)
    return 0


if __name__ == "__main__":
    sys.exit(main())
