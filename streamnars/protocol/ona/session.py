"""One run of ONA's shell: a line in, lines out. Each input takes a tick of the clock."""

import copy
import re
from collections.abc import Iterator

import attrs

from streamnars.control.reasoner import Reasoner
from streamnars.errors import InputError, suggest
from streamnars.protocol.lines import decode
from streamnars.protocol.ona import replies
from streamnars.protocol.ona.degrees import Degrees
from streamnars.protocol.ona.motors import BABBLING, Motors
from streamnars.protocol.ona.spelling import from_ona, to_ona
from streamnars.records import Ask, Derived, Execute, Operation, Tell, Think, Want
from streamnars.settings import Config
from streamnars.truth.measures import DEFAULT_CONFIDENCE, DEFAULT_FREQUENCY

DEFAULTS = {
    "logic.calculus": "modern",
    "temporal.horizon": 20,
    "temporal.fade": 10,
    "temporal.confident": 1,
    "temporal.unlikely": 0,
    "goal.threshold": 0.501,
    "goal.sceptical": True,
}
_COMMAND = re.compile(r"\*(\w+)\s*=?\s*(.*)")
_DELAY = re.compile(r"dt=(\d+(?:\.\d+)?)\s+<(.*)=/>(.*)")
_QUERIED = 1_000
_COMMANDS = (
    "volume motorbabbling babblingops setopname setoparg setopstdin decisionthreshold "
    "concurrent reset stats concepts query"
)


class Session:
    def __init__(self, config: Config) -> None:
        self.ended = False
        self._config = config
        self._volume = 100
        self._motors = Motors()
        self._offered: set[str] = set()
        self._start()

    def _start(self) -> None:
        self._nars = Reasoner(self._config, derivations=self._volume > 0)
        self._degrees = Degrees()
        self._now = 1
        self._stamps = 0
        self._awaited: str | None = None
        self._nars.tick(self._now)
        self._offer()

    def feed(self, line: str) -> list[str]:
        """The reply to a line. It raises `InputError` for one that is refused."""
        text = line.strip()
        if self._awaited is not None:
            return self._result(self._awaited, text)
        if text == "quit":
            self.ended = True
            return []
        if text.startswith("//"):
            return [f"Comment: {text[2:]}"]
        if text.startswith("*"):
            return self._command(text)
        return self._sentence(line) if text else self._think(1)

    def _sentence(self, line: str) -> list[str]:
        delayed = _DELAY.match(line.strip()) if "dt=" in line else None
        if delayed:
            line = f"<(&/,{delayed[2]},+{delayed[1]}) =/>{delayed[3]}"
        line, graded = from_ona(line)
        record = decode(line)
        if isinstance(record, Think):
            cycles = record.cycles
            said = self._think(cycles) if cycles else []
            return [
                f"performing {cycles} inference steps:",
                *said,
                f"done with {cycles} additional inference steps.",
            ]
        if isinstance(record, Ask):
            return self._ask(record, None)
        if isinstance(record, Tell | Want):
            return self._tell(record, graded)
        if record is not None:
            raise InputError("this shell reads Narsese and ONA's commands, and no other records")
        return []

    def _tell(self, record: Tell | Want, graded: bool) -> list[str]:
        record.time = float(self._now)
        stamp = str(self._stamps + 1)
        if isinstance(record, Tell):
            record.evidence = stamp
        for each in (
            self._degrees.compare(record) if graded and isinstance(record, Tell) else [record]
        ):
            self._nars.step(each)
        self._stamps += 1
        spelled = to_ona(record.statement)
        sentence = spelled.replace("-->", "|->", 1) if graded else spelled
        sentence += "." if isinstance(record, Tell) else "!"
        sentence += replies.tense(self._now if record.event else None)
        f = DEFAULT_FREQUENCY if record.frequency is None else record.frequency
        c = DEFAULT_CONFIDENCE if record.confidence is None else record.confidence
        said = [replies.task("Input", sentence, 1.0, stamp, f, c), *self._notices()]
        self._now += 1
        return said

    def _ask(self, ask: Ask, least: float | None) -> list[str]:
        """With `least`, every answer of that expectation; else the best.

        Where nothing is known of now, ONA answers with what holds at all times.
        """
        limit = 1 if least is None else _QUERIED
        found = self._nars.ask(
            ask.statement,
            limit=limit,
            explain=True,
            event=ask.event,
            tense=ask.tense,
            time=self._now,
        )
        about_time = ask.event and bool(found)
        if ask.event and not found:
            found = self._nars.ask(ask.statement, limit=limit, explain=True)
        self._nars.drain()
        mark = {None: " :|:", "past": " :\\:", "future": " :/:"}[ask.tense] if ask.event else ""
        answers = [a for a in found if least is None or a.expectation >= least]
        said = [f"Input: {to_ona(found.question)}?{mark}"]
        said += [replies.answer(each, about_time, self._now) for each in answers] or [
            "Answer: None."
        ]
        return said + self._think(1)

    def _think(self, cycles: int) -> list[str]:
        self._nars.step(Think(cycles, time=float(self._now + cycles)))
        self._now += cycles
        return list(self._notices())

    def _notices(self) -> Iterator[str]:
        for _, notice in self._nars.drain():
            if isinstance(notice, Execute):
                yield from replies.decision(notice)
                if self._motors.awaits_result(notice.operation):
                    self._awaited = notice.operation
                    yield "//Operation result product expected:"
            elif isinstance(notice, Derived) and notice.rule != "goal":
                f, c = notice.frequency, notice.confidence
                if f is not None and c is not None and c > 1 - self._volume / 100:
                    sentence = to_ona(notice.statement) + notice.punctuation
                    yield replies.task("Derived", sentence, c, "", f, c)

    def _result(self, name: str, product: str) -> list[str]:
        """The arguments that the operation was in fact carried out with."""
        self._awaited = None
        if product.isdecimal() or not product:
            return self.feed(product)
        return self._tell(Tell(f"<{product} --> {name}>", event=True), False)

    def _command(self, text: str) -> list[str]:
        found = _COMMAND.fullmatch(text)
        name, value = (
            ("reset", "") if text.startswith("**") else found.groups() if found else ("", "")
        )
        match name:
            case "volume":
                self._volume = int(_number(value, 0, 100))
                self._nars.report_derivations(self._volume > 0)
            case "decisionthreshold":
                self._nars.set_threshold(_number(value, 0, 1))
            case "concurrent":
                self._now = max(self._now - 1, int(self._nars.now))
            case "reset":
                self._start()
            case "stats":
                counters = attrs.asdict(self._nars.statistics())
                counters = {"currentTime": self._now, **counters}
                del counters["id"], counters["time"]
                return [
                    "Statistics",
                    "----------",
                    *[f"{k}:\t\t\t{v}" for k, v in counters.items()],
                ]
            case "concepts":
                return ["//*concepts", *self._concepts(), "//*done"]
            case "query":
                least, _, question = value.partition(" ")
                record = decode(from_ona(question)[0])
                if not isinstance(record, Ask):
                    raise InputError("*query takes an expectation and then a question")
                return self._ask(record, _number(least, 0, 1))
            case _:
                self._set_motors(name, value)
        return []

    def _concepts(self) -> Iterator[str]:
        """As lines that this shell reads back to the same beliefs."""
        k = self._config.logic.k
        for record in self._nars.export():
            if isinstance(record, Tell):
                f, c = record.frequency, record.confidence
                if f is None or c is None:
                    amount = (record.positive or 0.0) + (record.negative or 0.0)
                    f, c = (record.positive or 0.0) / amount, amount / (amount + k)
                yield f"{to_ona(record.statement)}. {{{f:.12g} {c:.12g}}}"

    def _set_motors(self, name: str, value: str) -> None:
        motors = copy.deepcopy(self._motors)
        first, _, rest = value.partition(" ")
        match name:
            case "motorbabbling":
                chances = {"true": BABBLING, "false": 0.0}
                motors.babbling = chances[value] if value in chances else _number(value, 0, 1)
            case "babblingops":
                motors.babblers = int(_number(value, 0, 1e6))
            case "setopname":
                motors.rename(motors.number(first), "^" + rest.strip().removeprefix("^"))
            case "setoparg":
                place, _, term = rest.strip().partition(" ")
                given = motors.arguments.setdefault(motors.number(first), {})
                given[motors.number(place)] = term.strip()
            case "setopstdin":
                motors.answering.add(motors.number(first))
            case _:
                raise InputError(
                    f"unknown command *{name[:40]}; {suggest(name, _COMMANDS.split())}"
                )
        held, self._motors = self._motors, motors
        try:
            self._offer()
        except InputError:
            self._motors = held
            self._offer()
            raise

    def _offer(self) -> None:
        for name in sorted(self._offered):
            self._nars.step(Operation(name, withdraw=True))
        self._offered = set()
        for offer in self._motors.offers():
            self._nars.step(offer)
            self._offered.add(offer.name)


def _number(text: str, least: float, most: float) -> float:
    try:
        if least <= float(text) <= most:
            return float(text)
    except ValueError:
        pass
    raise InputError(f"expected a number from {least:g} to {most:g}, not {text[:40]!r}")
