"""A reasoner inside an asyncio program."""

import asyncio

from streamnars.client import aio


async def main() -> None:
    async with aio.open_reasoner() as nars, nars.watch("<robin --> animal>") as updates:
        await nars.ingest(["<robin --> bird>.", "<bird --> animal>."])
        async for update in updates:
            if update:
                print(f"{update[0].statement} c={update[0].confidence:.2f}")
                break


asyncio.run(main())
