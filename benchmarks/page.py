"""What an open page costs a daemon that takes input as fast as it can.

One flood runs throughout, and a page in Chromium is opened and closed by turns, with five
watches and a proof. Opening it is part of the cost. It needs the `test` extra and Chromium.
"""

import argparse
import itertools
import json
import random
import re
import shutil
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from _daemon import BARRIER, reports, serving
from playwright.sync_api import sync_playwright

CLIENTS = 4
WATCHES = [
    {"statement": "<alarm --> on>"},  # one input in twenty bears on it
    {"statement": "<thing7 --> kind0>"},
    {"statement": "<thing8 --> ?x>"},
    {"statement": "<?x --> kind150>"},
    {"statement": "<h1 --> [alert1]>", "event": True, "context": "h1"},
]


def batches():
    """Facts, and among every twenty lines one report on the alarm and two events."""
    chance = random.Random(1)
    lines = list(reports(100_000))
    for at in range(200, len(lines), 20):
        lines[at] = "<alarm --> on>. %1;0.5%\n"
        for place in (at + 1, at + 2):
            host = f"h{chance.randrange(500)}"
            event = {"statement": f"<{host} --> [alert{chance.randrange(8)}]>", "context": host}
            lines[place] = json.dumps({"op": "tell", "event": True, **event}) + "\n"
    return ["".join(lines[at : at + 500]).encode() + BARRIER for at in range(0, len(lines), 500)]


def flood(daemon, texts, stop):
    with daemon.connect() as call:
        for text in itertools.cycle(texts):
            if stop.is_set():
                return
            call(text)


def rates(daemon, duration_s, begin):
    """Inputs for each second of the wall clock, and of the daemon's CPU time."""
    with daemon.connect() as call:
        inputs, cpu_s, start = call(b"*stats\n")["inputs"], daemon.cpu_s(), time.perf_counter()
        begin()
        time.sleep(max(0, start + duration_s - time.perf_counter()))
        inputs = call(b"*stats\n")["inputs"] - inputs
    return inputs / (time.perf_counter() - start), inputs / (daemon.cpu_s() - cpu_s)


def measure(daemon, url, rounds, duration_s):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script(f"localStorage.watches = {json.dumps(json.dumps(WATCHES))}")

        def show():
            page.goto(url)
            page.locator("#questions .answer").first.click()

        def without():
            return rates(daemon, duration_s, lambda: page.goto("about:blank"))

        without()  # memory fills up
        closed, opened = [without()], []
        for _ in range(rounds):
            opened.append(rates(daemon, duration_s, show))
            assert page.locator("#questions .chart").count() >= len(WATCHES) - 1
            closed.append(without())
    for kind, name in enumerate(("wall", "daemon CPU")):
        around = [(a[kind] + b[kind]) / 2 for a, b in itertools.pairwise(closed)]
        costs = [1 - rate[kind] / base for rate, base in zip(opened, around, strict=True)]
        print(
            f"inputs a {name} second: {statistics.mean(around):,.0f} with no page; an open page "
            f"costs {statistics.mean(costs):.1%} (rounds: {', '.join(f'{c:.1%}' for c in costs)})"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=10, help="of each turn")
    args = parser.parse_args()
    texts, stop = batches(), threading.Event()
    with (
        tempfile.TemporaryDirectory() as state,
        serving("serve", "--http", "127.0.0.1:0", "--state", state) as daemon,
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        floods = [pool.submit(flood, daemon, texts[n::CLIENTS], stop) for n in range(CLIENTS)]
        try:
            address = re.search(r"http='([\d.:]+)'", daemon.log)[1]
            measure(daemon, f"http://{address}/", args.rounds, args.seconds)
        finally:
            stop.set()
        for each in floods:
            each.result()


if __name__ == "__main__":
    main()
