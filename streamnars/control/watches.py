"""Standing questions. They only look on: no watch changes what is held or thought about."""

import math
from typing import Final

from streamnars.control.questions import Finding, Question, Questions
from streamnars.errors import InputError
from streamnars.memory.memory import Memory
from streamnars.memory.readers import Reader
from streamnars.records.inputs import RequestId
from streamnars.records.outputs import Answer, Answers, Output
from streamnars.search.base import roots_of
from streamnars.terms.term import Term

# A watch that took more cycles than this is looked at again only after one input for each
# `_CYCLES_PER_INPUT` of them, or when input pauses. Otherwise its cost would be quadratic.
_COSTLY: Final = 2_000
_CYCLES_PER_INPUT: Final = 2
_ROUNDING: Final = 1e-9


class Standing(Reader):
    """One question, and all who watch it."""

    def __init__(self, question: Question, serial: int) -> None:
        super().__init__()
        self.question = question
        self.serial = serial
        self.watchers: dict[tuple[int, RequestId | None], None] = {}
        self.answers: tuple[Answer, ...] = ()
        self.basis = 0
        self.reason = ""
        self.rests_until = 0

    def rest(self, inputs: int, effort: int) -> None:
        self.rests_until = inputs + effort // _CYCLES_PER_INPUT if effort > _COSTLY else 0


def _serial(standing: Standing) -> int:
    return standing.serial


class Watches:
    def __init__(
        self,
        memory: Memory,
        questions: Questions,
        notices: list[tuple[int, Output]],
        threshold: float,
        limit: int,
    ) -> None:
        self._memory = memory
        self._questions = questions
        self._notices = notices
        self._threshold = threshold
        self._limit = limit
        self._standing: dict[str, Standing] = {}
        self._by_client: dict[int, dict[str, dict[RequestId | None, Standing]]] = {}
        self._resting: dict[Standing, None] = {}
        self._next_rested = 0
        self._made = 0
        self._decay_checked = 0.0
        self.count = 0

    def check_room(self, client: int, id: RequestId | None, text: str) -> None:
        if self.count >= self._limit and id not in self._by_client.get(client, {}).get(text, {}):
            raise InputError(f"{self._limit} watches stand already (watch.limit)")

    def add(self, client: int, finding: Finding, reply: Answers, inputs: int) -> None:
        question, id = finding.question, reply.id
        self._remove(client, question.text, id)
        standing = self._standing.get(question.key())
        if standing is None:
            self._made += 1
            standing = self._standing[question.key()] = Standing(question, self._made)
            standing.answers = reply.answers
            standing.rest(inputs, finding.inquiry.effort)
            standing.basis = self._basis(finding)
            if question.statement is not None:
                self._memory.terms.hold(question.statement)
            self._memory.readers.enrol(standing, finding.inquiry.places or set())
        standing.watchers[client, id] = None
        self._by_client.setdefault(client, {}).setdefault(question.text, {})[id] = standing
        self.count += 1

    def find(
        self, client: int, id: RequestId | None, statement: Term | None
    ) -> list[tuple[str, RequestId | None]]:
        """The watches that an unwatch means. With a statement, its id may be its own."""
        held = self._by_client.get(client, {})
        if statement is None:
            found = [(text, id) for text, ids in held.items() if id in ids]
        else:
            ids = held.get(statement.text, {})
            found = [
                (statement.text, each) for each in ([id] if id is not None and id in ids else ids)
            ]
        if not found:
            raise InputError("there is no such watch to end")
        return found

    def end(self, client: int, watches: list[tuple[str, RequestId | None]]) -> None:
        for text, id in watches:
            self._remove(client, text, id)

    def disconnect(self, client: int) -> None:
        held = self._by_client.get(client, {})
        self.end(client, [(text, id) for text, ids in held.items() for id in ids])

    def _remove(self, client: int, text: str, id: RequestId | None) -> None:
        held = self._by_client.get(client, {})
        standing = held.get(text, {}).pop(id, None)
        if standing is None:
            return
        if not held[text]:
            del held[text]
        if not held:
            del self._by_client[client]
        self.count -= 1
        del standing.watchers[client, id]
        if not standing.watchers:
            del self._standing[standing.question.key()]
            self._resting.pop(standing, None)
            self._memory.readers.enrol(standing, set())
            if standing.question.statement is not None:
                self._memory.terms.release(standing.question.statement)

    def next_decay(self) -> float:
        """When decay may next have moved an answer by the threshold."""
        if not self.count:
            return math.inf
        return self._decay_checked + self._memory.ageing.half_life_s * self._threshold

    def decay(self) -> None:
        now = self._memory.ageing.clock.now
        if now >= self.next_decay() or now < self._decay_checked:
            self._decay_checked = now
            for standing in self._standing.values():
                if standing.answers:
                    self._memory.readers.wake(standing)

    def review(self, reason: str, inputs: int, cycle: int) -> None:
        """Report on the watches that the latest change may have affected."""
        stale = self._memory.readers.stale
        if not stale and not (self._resting and inputs >= self._next_rested):
            return
        for reader in stale:
            if isinstance(reader, Standing) and reader.watchers:
                reader.stale = False
                reader.reason = reason
                self._resting[reader] = None
        stale.clear()
        self._look(
            [standing for standing in self._resting if inputs >= standing.rests_until],
            inputs,
            cycle,
        )
        self._next_rested = min([standing.rests_until for standing in self._resting], default=0)

    def flush(self, text: str | None, inputs: int, cycle: int) -> None:
        """Look at the resting watches now: all, or those on one statement."""
        if self._resting:
            self._look(
                [s for s in self._resting if text is None or s.question.text == text], inputs, cycle
            )

    def _look(self, due: list[Standing], inputs: int, cycle: int) -> None:
        for standing in sorted(due, key=_serial):
            del self._resting[standing]
            finding = self._questions.consider(standing.question, True, False)
            inquiry = finding.inquiry
            self._memory.readers.enrol(standing, inquiry.places or set())
            standing.rest(inputs, inquiry.effort)
            basis = self._basis(finding)
            decayed = self._memory.ageing.decays and basis == standing.basis
            standing.basis = basis
            if finding.is_temporal():
                fades = standing.question.tense is not None or self._memory.ageing.decays
                decayed = fades and (
                    standing.reason == "forgotten" or _has_faded(standing, finding)
                )
            if self._has_moved(standing, finding, decayed):
                standing.answers = finding.answers()
                reason = "forgotten" if decayed else standing.reason
                now = self._memory.ageing.clock.now
                for client, id in standing.watchers:
                    update = Answers(
                        standing.question.text,
                        now,
                        cycle,
                        reason,
                        inquiry.complete,
                        standing.answers,
                        id,
                        standing.question.context,
                        standing.question.tense,
                    )
                    self._notices.append((client, update))

    def _basis(self, finding: Finding) -> int:
        """A number that changes with the reports behind the answers, but not as they decay."""
        basis = 0
        if self._memory.ageing.decays:
            for proof in finding.proofs:
                for root in roots_of(proof):
                    total = root.total
                    basis += root.fingerprint() * (
                        1 + 3 * total.positive + 7 * total.negative + total.definitions
                    )
        return basis

    def _has_moved(self, standing: Standing, finding: Finding, decayed: bool) -> bool:
        before = {answer.statement: answer for answer in standing.answers}
        if len(before) != len(finding.proofs):
            return True
        for proof in finding.proofs:
            old = before.get(proof.statement.text)
            if old is None:
                return True
            moved = max(
                abs(old.frequency - proof.frequency), abs(old.confidence - proof.confidence)
            )
            if decayed:
                if moved >= self._threshold:
                    return True
            elif moved > _ROUNDING or not math.isclose(
                _amount(old), proof.amount, rel_tol=_ROUNDING
            ):
                return True
        return False


def _has_faded(standing: Standing, finding: Finding) -> bool:
    """Whether new evidence woke it, and yet all that has changed is that its answers weigh less."""
    before = [(a.statement, round(a.frequency, 9)) for a in standing.answers]
    after = [(p.statement.text, round(p.frequency, 9)) for p in finding.proofs]
    return (
        standing.reason == "evidence"
        and before == after
        and all(
            p.amount < _amount(a) for p, a in zip(finding.proofs, standing.answers, strict=True)
        )
    )


def _amount(answer: Answer) -> float:
    if answer.positive is None or answer.negative is None:
        return math.inf
    return answer.positive + answer.negative
