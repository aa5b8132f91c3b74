"""Two sensors feed one reasoner, and a watcher waits until it is sure enough."""

import trio

import streamnars


async def sensor(name: str, channel: trio.MemorySendChannel[dict[str, object]]) -> None:
    report = {"op": "tell", "statement": "<pump7 --> overheating>", "positive": 1, "negative": 0}
    async with channel:
        for _ in range(10):
            await channel.send(report | {"source": name})
            await trio.sleep(0.01)


async def main() -> None:
    async with streamnars.open_reasoner() as nars:
        await nars.tell("<overheating --> urgent>", source="manual")
        async with nars.watch("<pump7 --> urgent>") as updates, trio.open_nursery() as nursery:
            for name in ("north", "south"):
                send, receive = trio.open_memory_channel[dict[str, object]](100)
                nursery.start_soon(sensor, name, send)
                nursery.start_soon(nars.ingest, receive)
            async for update in updates:
                if update and update[0].confidence > 0.8:
                    print("pump7 needs attention")
                    break
        (answer,) = await nars.ask("<pump7 --> urgent>")
        print(f"{answer.statement} c={answer.confidence:.2f}")


trio.run(main)
