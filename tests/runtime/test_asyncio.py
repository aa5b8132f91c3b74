import asyncio
import threading

import pytest

from streamnars import InputError
from streamnars.client import aio

BIRD = "<robin --> bird>"


def test_the_whole_interface_works_under_asyncio():
    async def lines():
        for _ in range(50):
            yield f"{BIRD}. %1;0.5%"
        yield "nonsense"

    async def main():
        threads = []
        async with aio.open_reasoner() as nars, nars.watch(BIRD) as updates:
            assert len(await anext(updates)) == 0
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(anext(updates), 0.01)
            done = await nars.ingest(
                lines(), on_output=lambda _: threads.append(threading.get_ident())
            )
            assert (done.items, done.errors) == (51, 1)
            assert (await anext(updates))[0].positive == 50
            with pytest.raises(InputError):
                await nars.tell("<robin")
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(nars.think(1_000_000_000), 0)
            await asyncio.gather(*(nars.tell(BIRD, positive=1, negative=0) for _ in range(10)))
            assert (await nars.ask(BIRD))[0].positive == 60
        assert threads == [threading.get_ident()]

    asyncio.run(main())


def test_a_failure_to_connect_is_raised(tmp_path):
    async def main():
        async with aio.connect(tmp_path / "nobody.sock"):
            pass

    with pytest.raises(ConnectionError, match=r"nobody\.sock"):
        asyncio.run(main())
