"""The CPU cost of the finer-grained ways into the async API, against the core's for the same input.

`features.py` covers a channel of lists, for every feature.
"""

import argparse
import gc
import time

import trio
from _daemon import reports

import streamnars
from streamnars.protocol.lines import decode


async def core_lines(_, lines):
    reasoner = streamnars.Reasoner()
    for line in lines:
        reasoner.step(decode(line))


async def core_tell(_, statements):
    reasoner = streamnars.Reasoner()
    for statement in statements:
        reasoner.tell(statement)


async def tell(nars, statements):
    for statement in statements:
        await nars.tell(statement)


async def iterable(nars, lines):
    await nars.ingest(lines)


async def channel_of_lines(nars, lines):
    send, receive = trio.open_memory_channel(100)
    async with trio.open_nursery() as nursery, send:
        nursery.start_soon(nars.ingest, receive)
        for line in lines:
            await send.send(line)


async def cost_s(work, given):
    gc.collect()
    async with streamnars.open_reasoner() as nars:
        start = time.process_time()
        await work(nars, given)
        return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=int, default=100_000)
    lines = [line.rstrip() for line in reports(parser.parse_args().inputs)]
    statements = [line.partition(".")[0] for line in lines]
    for work, core, given in (
        (tell, core_tell, statements),
        (iterable, core_lines, lines),
        (channel_of_lines, core_lines, lines),
    ):
        runs = [[trio.run(cost_s, each, given) for each in (work, core)] for _ in range(3)]
        spent_s, core_s = map(min, zip(*runs, strict=True))
        rate = len(given) / spent_s
        print(f"{work.__name__}: {rate:,.0f} inputs/s, {spent_s / core_s:.2f}x the core")


if __name__ == "__main__":
    main()
