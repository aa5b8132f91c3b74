"""Outputs as the lines that ONA prints."""

from collections.abc import Iterator

from streamnars.protocol.ona.spelling import arguments_of, to_ona
from streamnars.records import Answer, Execute, Why


def truth(frequency: float, confidence: float) -> str:
    return f"Truth: frequency={frequency:f}, confidence={confidence:f}"


def tense(time: float | None) -> str:
    return "" if time is None else f" :|: occurrenceTime={time:.0f}"


def task(label: str, sentence: str, priority: float, stamp: str, f: float, c: float) -> str:
    return f"{label}: {sentence} Priority={priority:f} Stamp=[{stamp}] {truth(f, c)}"


def answer(found: Answer, about_time: bool, now: int) -> str:
    when = None
    if about_time and "=/>" not in found.statement:
        when = now if found.occurred is None else found.occurred
    stamp = ",".join(dict.fromkeys(_ids(found.why)))
    return (
        f"Answer: {to_ona(found.statement)}.{tense(when)} creationTime={now} Stamp=[{stamp}] "
        + truth(found.frequency, found.confidence)
    )


def _ids(why: Why | None) -> Iterator[str]:
    if why is not None:
        yield from why.evidence
        for premise in why.premises:
            yield from _ids(premise)


def decision(execute: Execute) -> Iterator[str]:
    link, condition = execute.link, execute.held
    if link is not None and condition is not None and execute.reason == "goal":
        yield (
            f"decision expectation={execute.expectation:f} implication: {to_ona(link.statement)}. "
            f"Stamp=[] Truth: frequency={link.frequency:f} confidence={link.confidence:f} "
            f"dt={link.delay or 0:f} precondition: {to_ona(condition.statement)}. :|: Stamp=[] "
            f"Truth: frequency={condition.frequency:f} confidence={condition.confidence:f} "
            f"occurrenceTime={condition.occurred or execute.time:.0f}"
        )
    yield f"{execute.operation} executed with args {arguments_of(execute.statement)}"
