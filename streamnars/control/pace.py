"""The passing of inputs, cycles and time, and all that must follow each."""

from streamnars.control.cycle import Cycle
from streamnars.control.watches import Watches
from streamnars.errors import InputError
from streamnars.memory.clock import LIVE, LOGICAL, TIMED
from streamnars.records.inputs import (
    Tick,
)
from streamnars.temporal.agent import Agent
from streamnars.temporal.timeline import Timeline


class Pace:
    def __init__(self, timeline: Timeline, agent: Agent, cycle: Cycle, watches: Watches) -> None:
        self._memory = timeline.memory
        self._terms = timeline.memory.terms
        self._clock = timeline.memory.ageing.clock
        self._timeline = timeline
        self._agent = agent
        self._cycle = cycle
        self._watches = watches
        self.inputs = 0
        self.cycles = 0

    def count_input(self, time: float | None) -> None:
        self.inputs += 1
        self._memory.pass_turn()
        if time is not None:
            self.move_clock(time)
        elif self._clock.mode == LOGICAL:
            self._advance(self._clock.now + 1.0)

    def work(self) -> None:
        self.cycles += 1
        self._cycle.run(False)
        self.review("evidence")

    def think(self, cycles: int) -> None:
        logical = self._clock.mode == LOGICAL
        while cycles:
            # With nothing to think about, the rest of the cycles only pass time.
            passing = 1 if self._memory.tasks.size else cycles
            cycles -= passing
            self.cycles += passing
            if logical:
                self._advance(self._clock.now + passing)
            if self._memory.tasks.size:
                self._cycle.run(True)
                self.review("evidence")
                self._terms.sweep()

    def tick(self, tick: Tick, time: float | None) -> None:
        if time is None and tick.live is not False:
            raise InputError("tick needs a time")
        if tick.live is not None and self._clock.mode == LIVE:
            self._clock.mode = TIMED
        self.move_clock(time)
        if tick.live:
            self._clock.mode = LIVE

    def move_clock(self, time: float | None) -> None:
        clock = self._clock
        if time is None or clock.mode == LIVE:
            return
        if clock.mode == LOGICAL:
            clock.mode = TIMED
            if self._timeline.arrived or self._agent.goals.count:
                self._timeline.calendar.offset_s = clock.now - time
            clock.now = time
            self._memory.ledger.redate(time)
            self._memory.settle(False)
            self.review("evidence")
        self._advance(max(time, clock.now))

    def _advance(self, now: float) -> None:
        self._clock.now = now
        memory = self._memory
        if memory.ageing.applies:
            memory.ledger.expire()
            memory.settle(True)
            if memory.ageing.decays:
                self._watches.decay()
            self.review("forgotten")
        if self._timeline.arrived or self._agent.goals.count:
            self._timeline.age()
            self.review("forgotten")
            self._agent.advance()
            self.settle_events()

    def settle_events(self) -> None:
        self._timeline.advance()
        self.review("evidence")
        if self._timeline.is_overfull():
            self._timeline.make_room()
            self.review("forgotten")

    def review(self, reason: str) -> None:
        self._watches.review(reason, self.inputs, self.cycles)
