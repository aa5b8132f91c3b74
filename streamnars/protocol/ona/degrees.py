"""ONA's degrees: `<{a} |-> [p]>` says how much p a has, and two of them compare."""

from collections import OrderedDict

import attrs

from streamnars.errors import InputError
from streamnars.protocol.ona.spelling import comparative
from streamnars.records import Tell
from streamnars.terms.parser import parse
from streamnars.terms.table import TermTable
from streamnars.terms.term import INHERITANCE, INT_SET
from streamnars.truth.measures import DEFAULT_CONFIDENCE, DEFAULT_FREQUENCY, from_confidence

_QUALITIES = 1_000
_COMPARED = 16  # the latest things measured, for each quality


class Degrees:
    def __init__(self) -> None:
        self._measured: OrderedDict[str, dict[str, tuple[float, float]]] = OrderedDict()

    def compare(self, tell: Tell) -> list[Tell]:
        """The reports that stand for one of a degree."""
        statement = parse(TermTable(), tell.statement)
        if statement.connector != INHERITANCE or statement.parts[1].connector != INT_SET:
            raise InputError("a degree is written as in <{a} |-> [bright]>")
        thing, quality = statement.parts[0].text, statement.parts[1].parts[0].text
        degree = DEFAULT_FREQUENCY if tell.frequency is None else tell.frequency
        confidence = DEFAULT_CONFIDENCE if tell.confidence is None else tell.confidence
        from_confidence(degree, confidence, 1.0)
        more, same = (comparative(sign, quality.strip('"')) for sign in "+=")
        tells = [tell]
        if quality not in self._measured:
            steps = f"(&&,<(*,$1,#2) --> {more}>,<(*,#2,$3) --> {more}>)"
            tells.append(Tell(f"<{steps} ==> <(*,$1,$3) --> {more}>>", 1.0, 1.0, time=tell.time))
        others = self._measured.pop(quality, {})
        others.pop(thing, None)
        for other, (its_degree, its_confidence) in others.items():
            forth, back = f"(*,{thing},{other})", f"(*,{other},{thing})"
            if degree == its_degree:
                compared = [f"<{forth} --> {same}>", f"<{back} --> {same}>"]
            else:
                compared = [f"<{forth if degree > its_degree else back} --> {more}>"]
            sure = confidence * its_confidence
            tells += [
                attrs.evolve(tell, statement=s, frequency=1.0, confidence=sure) for s in compared
            ]
        self._measured[quality] = dict(
            [*others.items(), (thing, (degree, confidence))][-_COMPARED:]
        )
        if len(self._measured) > _QUALITIES:
            self._measured.popitem(last=False)
        return tells
