"""Lines that go to the shards together."""

from collections.abc import Iterable, Sequence

from streamnars.cluster.lane import Lane, Share
from streamnars.cluster.messages import Refusal, Reply, Segment
from streamnars.protocol.lines import encode
from streamnars.records import Ask, Predict, Record, Rules, Unwatch, Watch


class Slip:
    """Each line has a place of its own, and may go to several shards."""

    def __init__(
        self, lanes: Sequence[Lane], client: int = 0, session: str | None = None, offset: int = 0
    ) -> None:
        self._lanes = lanes
        self._asked = [0] * len(lanes)  # lines that change no evidence
        self.shares = [Share(Segment(client, session, offset, [], [], {})) for _ in lanes]

    def send(
        self, place: int, record: Record, shards: Iterable[int], role: int | None = None
    ) -> None:
        line = encode(record).decode().rstrip()
        for shard in shards:
            share = self.shares[shard]
            share.lasting |= isinstance(record, Watch | Unwatch)
            self._asked[shard] += isinstance(record, Ask | Rules | Predict | Unwatch)
            share.segment.places.append(place)
            share.segment.lines.append(line)
            if role is not None:
                share.segment.roles[place] = role

    def submit(self, flush: bool = False) -> None:
        """`flush` also has every shard bring its watches up to date."""
        for lane, share, asked in zip(self._lanes, self.shares, self._asked, strict=True):
            share.needed = len(share.segment.lines) > asked
            share.flush = flush
            if share.segment.lines or flush:
                lane.submit(share)
            else:
                share.done.set()

    async def wait(self) -> None:
        for share in self.shares:
            if not share.done.is_set():
                await share.done.wait()

    def results(self) -> dict[int, dict[int, Reply | Refusal]]:
        """By place, and then by shard."""
        found: dict[int, dict[int, Reply | Refusal]] = {}
        for shard, share in enumerate(self.shares):
            for place, result in (share.results or {}).items():
                found.setdefault(place, {})[shard] = result
        return found
