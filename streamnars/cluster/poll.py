"""One question, put to one shard or to all.

Each shard names its own best answers to an open question. A shard that did not name one of them
may still hold evidence on it, against it above all, so it is then asked about that statement.
"""

import re
from collections.abc import Iterator
from typing import Any

import attrs

from streamnars import limits
from streamnars.cluster.messages import Reply
from streamnars.cluster.pooling import pool
from streamnars.records import Answers, Ask, Predict, Rules, Watch
from streamnars.terms import canonical

Question = Ask | Rules | Predict
_TEMPORAL = re.compile(r" (?:=[/|\\]>|<[/|]>) ")
_SPARE = 10  # nominees from each shard, beyond twice the answers wanted


class Poll:
    """`question` is what the shards are sent. A watch has `number` as its id there."""

    def __init__(self, record: Question, shards: range, number: int) -> None:
        self.record = record
        self.shards = shards
        self.number = number
        self.pooled = len(shards) > 1
        self.text = canonical(record.statement) if isinstance(record, Ask) else ""
        self.is_open = self.pooled and ("?" in self.text or isinstance(record, Rules))
        limit = record.limit
        if self.is_open and 0 < limit <= limits.ANSWERS:
            limit = min(2 * limit + _SPARE, limits.ANSWERS)
        # Only its explanation says what a link rests on.
        explain = record.explain or (self.pooled and bool(_TEMPORAL.search(self.text)))
        self.question = attrs.evolve(record, limit=limit, explain=explain, id=number)
        self.reason = "evidence"  # of the latest change
        self.heard: dict[int, Reply] = {}
        # For each shard, the statements that it was asked about, and its replies so far.
        self.further: dict[int, dict[str, Reply | None]] = {shard: {} for shard in shards}

    def hear(self, shard: int, reply: Reply) -> None:
        question = reply.answers.question
        if question in self.further[shard]:
            self.further[shard][question] = reply
        elif question == self.text or not self.text:
            self.heard[shard] = reply
        if reply.answers.reason != "asked":
            self.reason = reply.answers.reason

    def follow_up(self, shard: int) -> tuple[list[str], list[str]]:
        """The statements to ask a shard about now, and those that no longer matter."""
        if not self.is_open or shard not in self.heard:
            return [], []
        named = {n: [a.statement for a in reply.answers] for n, reply in self.heard.items()}
        wanted = dict.fromkeys(statement for each in named.values() for statement in each)
        for statement in (*named[shard], self.text):
            wanted.pop(statement, None)
        asked = self.further[shard]
        self.further[shard] = {statement: asked.get(statement) for statement in wanted}
        return [s for s in wanted if s not in asked], [s for s in asked if s not in wanted]

    def about(self, statement: str) -> Any:
        """The same question, about one statement."""
        question = self.question
        if isinstance(question, Ask):
            return attrs.evolve(question, statement=statement)
        assert isinstance(question, Rules)
        return Ask(statement, 1, question.explain, question.cycles, id=self.number)

    def watches(self, shard: int) -> Iterator[Watch]:
        assert isinstance(self.question, Watch)
        yield self.question
        yield from map(self.about, self.further[shard])

    def answers(self, present: list[int], k: float, now: float) -> Answers:
        """The answers of the shards that are `present`."""
        heard = {shard: self.heard[shard] for shard in present if shard in self.heard}
        further = [reply for shard in heard for reply in self.further[shard].values()]
        complete = len(heard) == len(self.shards) and all(
            reply is not None and reply.answers.complete for reply in (*heard.values(), *further)
        )
        firsts = [reply.answers for reply in heard.values()]
        if self.pooled:
            replies = ([*filter(None, self.further[n].values()), heard[n]] for n in heard)
            answers = tuple(pool(replies, k)[: self.record.limit])
            if not self.record.explain:
                answers = tuple(attrs.evolve(answer, why=None) for answer in answers)
        else:
            answers = firsts[0].answers if firsts else ()
        first = firsts[0] if firsts else Answers(self.text, now, 0, "asked", False, ())
        return attrs.evolve(
            first,
            time=max(each.time for each in firsts or [first]),
            cycle=sum(each.cycle for each in firsts),
            reason="asked",
            complete=complete,
            answers=answers,
            id=self.record.id,
        )
