"""A replay, followed as it runs, and then written as one HTML file."""

from typing import Final

import attrs

from streamnars.control import survey
from streamnars.control.reasoner import Reasoner
from streamnars.page import document
from streamnars.page.history import History
from streamnars.page.overview import ACTIVE, Overview, as_json
from streamnars.page.pruning import pruned
from streamnars.records import Answers, Ask, Output, Predict, Record, Rules, Statistics, Watch

QUESTIONS: Final = 24
_ANSWERS: Final = 10
_STEPS: Final = 500  # of one proof
_PREMISES: Final = 20
_SAMPLES: Final = 200
_TERMS: Final = 200
_ONLOOKER: Final = -1  # a client that no log has


class _Question:
    def __init__(self, record: Ask | Predict) -> None:
        self.record = record
        self.history = History()


class Report:
    """It must `hear` each output, and then `observe` the record that caused it."""

    def __init__(self, reasoner: Reasoner) -> None:
        self._reasoner = reasoner
        self._overview = Overview()
        self._questions: dict[object, _Question] = {}
        self._watched: dict[object, _Question] = {}
        self._more_questions = False
        self._reply: Answers | None = None
        self._samples: list[Statistics] = []
        self._timed = False
        self._stride = self._countdown = 1

    def hear(self, output: Output) -> None:
        if not isinstance(output, Answers):
            self._overview.hear(output)
        elif output.reason == "asked":
            self._reply = output
        elif question := self._watched.get((output.id, output.question)):
            question.history.add(output)

    def observe(self, record: Record) -> None:
        if self._reply is not None:
            if isinstance(record, Ask | Predict):
                self._note(record, self._reply)
            self._reply = None
        if not self._timed and record.time is not None:
            # The clock has just jumped from ticks to the logs' own time.
            self._timed = True
            self._samples.clear()
            self._stride = self._countdown = 1
            for question in self._questions.values():
                for point in question.history.points:
                    point["time"] = self._reasoner.now
        self._countdown -= 1
        if not self._countdown:
            self._sample()

    def _note(self, record: Ask | Predict, reply: Answers) -> None:
        questions = self._questions
        key = (reply.question, record.context, *_modes(record))
        question = questions[key] = questions.pop(key) if key in questions else _Question(record)
        question.history.add(reply)
        if isinstance(record, Watch):
            self._watched = {k: q for k, q in self._watched.items() if q is not question}
            self._watched[reply.id, reply.question] = question
        if len(questions) > QUESTIONS:
            self._more_questions = True
            watched = self._watched.values()
            lost = questions.pop(min(list(questions)[:-1], key=lambda k: questions[k] in watched))
            self._watched = {k: q for k, q in self._watched.items() if q is not lost}

    def _sample(self) -> None:
        if len(self._samples) >= _SAMPLES:
            del self._samples[1::2]
            self._stride *= 2
        self._samples.append(self._reasoner.statistics())
        self._countdown = self._stride

    def html(self, title: str, refused: int) -> str:
        """Each question is answered once more, so that answers and proofs are those at the end."""
        data = self._overview.of(self._reasoner) | {
            "title": title,
            "refused": refused,
            "samples": list(map(as_json, self._samples)),
            "graphs": self._graphs(),
            "links": as_json(self._look(Ask("<?a =/> ?b>"))),
            "rules": as_json(self._look(Rules())),
            "cited": [as_json(self._look(Ask(link))) for link in self._overview.cited()],
            "questions": list(map(self._final, reversed(self._questions.values()))),
            "more_questions": self._more_questions,
        }
        return document.report(data)

    def _final(self, question: _Question) -> dict[str, object]:
        reply = self._look(question.record)
        if question.history.points[-1]["time"] < reply.time:
            question.history.add(reply)
        record = attrs.asdict(question.record) | {"op": question.record.op}
        return {"record": record, "reply": as_json(reply), "points": question.history.points}

    def _look(self, record: Ask | Predict | Rules) -> Answers:
        record = attrs.evolve(record, explain=True, limit=min(record.limit, _ANSWERS), time=None)
        reply = self._reasoner.step(record, _ONLOOKER)
        self._reasoner.disconnect(_ONLOOKER)
        assert isinstance(reply, Answers)
        answers = [attrs.evolve(a, why=a.why and pruned(a.why, _STEPS, _PREMISES)) for a in reply]
        return attrs.evolve(reply, answers=tuple(answers))

    def _graphs(self) -> list[survey.Neighbours]:
        """Outward from the most active concepts."""
        memory = self._reasoner.memory
        queue = [term for concept in survey.active(memory, ACTIVE) for term in concept["terms"]]
        graphs: dict[str, survey.Neighbours] = {}
        for term in queue:
            if term not in graphs and len(graphs) < _TERMS:
                graph = graphs[term] = survey.neighbours(memory, term, explained=True)
                queue += [neighbour["term"] for neighbour in graph["before"] + graph["after"]]
        return list(graphs.values())


def _modes(record: Ask | Predict) -> tuple[object, ...]:
    return (record.event, record.tense, record.desire) if isinstance(record, Ask) else ()
