"""The CPU cost of the asynchronous interface, against the synchronous core's on the same input."""

import gc
import time

import trio
from _daemon import reports

import streamnars
from streamnars.protocol.lines import decode

INPUTS = 100_000
LINES = [line.rstrip() for line in reports(INPUTS)]
STATEMENTS = [line.partition(".")[0] for line in LINES]


async def core_lines(_):
    reasoner = streamnars.Reasoner()
    for line in LINES:
        reasoner.step(decode(line))


async def core_tell(_):
    reasoner = streamnars.Reasoner()
    for statement in STATEMENTS:
        reasoner.tell(statement)


async def tell(nars):
    for statement in STATEMENTS:
        await nars.tell(statement)


async def channel(nars, items):
    send, receive = trio.open_memory_channel(100)
    async with trio.open_nursery() as nursery, send:
        nursery.start_soon(nars.ingest, receive)
        for item in items:
            await send.send(item)


async def channel_of_lists(nars):
    await channel(nars, (LINES[at : at + 100] for at in range(0, INPUTS, 100)))


async def channel_of_lines(nars):
    await channel(nars, LINES)


async def cost_s(work):
    gc.collect()
    async with streamnars.open_reasoner() as nars:
        start = time.process_time()
        await work(nars)
        return time.process_time() - start


def main():
    pairs = ((tell, core_tell), (channel_of_lists, core_lines), (channel_of_lines, core_lines))
    for work, core in pairs:
        spent_s, core_s = (min(trio.run(cost_s, each) for _ in range(3)) for each in (work, core))
        print(
            f"{work.__name__}: {INPUTS / spent_s:,.0f} inputs/s, {spent_s / core_s:.2f}x the core"
        )


if __name__ == "__main__":
    main()
