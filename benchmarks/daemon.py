"""Durable input over TCP against replay, the latency of a question under load, and idle cost."""

import argparse
import itertools
import json
import resource
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from _daemon import BARRIER, COMMAND, reports, serving

from streamnars import Reasoner
from streamnars.collector import tune_collector
from streamnars.protocol.lines import decode

CLIENTS = 8


def replay(path):
    """Wall and CPU seconds."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([*COMMAND, "replay", path], check=True)
    wall_s, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall_s, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def core(lines):
    """CPU seconds for a bare reasoner to read and step the lines, collecting as the commands do."""
    tune_collector()
    reasoner, start = Reasoner(), time.process_time()
    for line in lines:
        reasoner.step(decode(line[:-1]))
    return time.process_time() - start


def batches(lines, client, size):
    own = lines[client::CLIENTS]
    return ["".join(own[at : at + size]).encode() + BARRIER for at in range(0, len(own), size)]


def flood(daemon, lines):
    """Wall and CPU seconds for clients that each wait for one batch before sending the next."""

    def write(texts):
        with daemon.connect() as call:
            for text in texts:
                call(text)

    work = [batches(lines, client, 500) for client in range(CLIENTS)]
    cpu_s, start = daemon.cpu_s(), time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(write, work))
    return time.perf_counter() - start, daemon.cpu_s() - cpu_s


def latencies(daemon, lines, rate, duration_s):
    """Seconds from when each question was due to its answer, and the input rate reached."""
    size = 100
    work = [batches(lines, client, size) for client in range(CLIENTS)]
    start = time.perf_counter()

    def paced(period_s, phase):
        for turn in range(int(duration_s / period_s)):
            due = start + (turn + phase) * period_s
            time.sleep(max(0, due - time.perf_counter()))
            yield due

    def write(client):
        turns = paced(size * CLIENTS / rate, client / CLIENTS)
        with daemon.connect() as call:
            texts = zip(turns, itertools.cycle(work[client]))
            return sum(size for _, text in texts if call(text))

    waits = []
    with ThreadPoolExecutor(CLIENTS) as pool, daemon.connect() as call:
        written = pool.map(write, range(CLIENTS))
        for number, due in enumerate(paced(0.025, 0)):
            question = {"op": "ask", "statement": f"<thing{number} --> kind{number % 200 // 16}>"}
            call(json.dumps(question).encode() + b"\n")
            waits.append(time.perf_counter() - due)
        return waits, sum(written) / (time.perf_counter() - start)


def idle(daemon, duration_s=5):
    """Seconds of thinking after the input, and then the share of a core used at rest."""
    start, cycles = time.perf_counter(), None
    with daemon.connect() as call:
        call(b"<thing1 --> ?x>?\n")
        while cycles != (cycles := call(b"*stats\n")["cycles"]):
            time.sleep(1)
        thinking_s, cpu_s = time.perf_counter() - start, daemon.cpu_s()
        time.sleep(duration_s)
        return thinking_s, (daemon.cpu_s() - cpu_s) / duration_s


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=int, default=400_000)
    parser.add_argument("--seconds", type=float, default=30, help="of the latency run")
    args = parser.parse_args()
    lines = list(reports(args.inputs))
    with tempfile.TemporaryDirectory() as directory:
        log = Path(directory, "log.nal")
        log.write_text("")
        start_up = replay(log)
        log.write_text("".join(lines))
        replay_s, replay_cpu_s = (a - b for a, b in zip(replay(log), start_up, strict=True))
        print(f"replay: {len(lines) / replay_s:,.0f} inputs/s")
        core_s = core(lines)
        print(f"core: {len(lines) / core_s:,.0f} inputs/s")
        with serving("serve", "--state", f"{directory}/state") as daemon:
            wall_s, cpu_s = flood(daemon, lines)
            print(
                f"durable, {CLIENTS} clients: {len(lines) / wall_s:,.0f} inputs/s, "
                f"{replay_s / wall_s:.2f} of replay's rate, {cpu_s / replay_cpu_s:.2f}x its CPU, "
                f"{cpu_s / core_s:.2f}x the core's"
            )
            waits, rate = latencies(daemon, lines, len(lines) / wall_s / 2, args.seconds)
            centiles = statistics.quantiles(waits, n=100)
            print(
                f"ask at {rate:,.0f} inputs/s: median {centiles[49] * 1e3:.1f} ms, "
                f"p99 {centiles[98] * 1e3:.1f} ms, worst {max(waits) * 1e3:.1f} ms"
            )
            thinking_s, share = idle(daemon)
            print(f"idle: {share:.1%} of a core, after {thinking_s:.0f} s of thinking")


if __name__ == "__main__":
    main()
