"""`streamnars replay`"""

import argparse
import math
import os
import re
from pathlib import Path

import attrs

from streamnars.cli.options import add_logs, check_target, mention_disorder, reading
from streamnars.control.reasoner import Reasoner
from streamnars.errors import InputError, StreamnarsError
from streamnars.protocol.lines import decode
from streamnars.records import Answers, Ask, Predict, Tick
from streamnars.replay import Player, Printer, note, open_logs
from streamnars.settings import Config
from streamnars.terms import canonical


def configure(parser: argparse.ArgumentParser) -> None:
    add_logs(parser)
    parser.add_argument("--derivations", action="store_true", help="print every conclusion")
    parser.add_argument(
        "--speed",
        type=_speed,
        metavar="FACTOR",
        help="follow the records' times: 1 is real time, 60 a minute a second (default: no waits)",
    )
    parser.add_argument("--load", metavar="DIR", help="start from the state in this directory")
    parser.add_argument("--save", metavar="DIR", help="at the end, replace the state there")
    add = parser.add_argument_group("after the logs").add_argument
    add(
        "--ask",
        action="append",
        default=[],
        type=_question,
        metavar="QUESTION",
        help="answer this, such as '<?a =/> ?b>' for what follows what; may be repeated",
    )
    add(
        "--predict",
        action="append",
        dest="ask",
        type=lambda context: Predict(context or None),
        metavar="CONTEXT",
        help="list the events expected next there ('' if events have no context); may be repeated",
    )
    add(
        "--in",
        dest="within",
        metavar="CONTEXT",
        help="where to ask those with a tense, such as :|:",
    )
    add("--limit", type=int, default=10, metavar="N", help="answers to each (default: 10)")
    add("--explain", action="store_true", help="print their proofs too")
    add("--graphviz", metavar="FILE.dot", help="write the proof of each one's best answer")
    add("--report", metavar="FILE.html", help="write the run as one self-contained page")


def run(args: argparse.Namespace, config: Config) -> int:
    if not args.ask and (args.graphviz or args.explain):
        raise StreamnarsError("a proof needs a question; add --ask, such as --ask '<robin --> ?x>'")
    for target in filter(None, (args.report, args.graphviz)):
        check_target(target, args.files)
    questions = [attrs.evolve(q, limit=args.limit, explain=args.explain) for q in args.ask]
    for question in questions:
        if isinstance(question, Ask) and (question.event or question.tense):
            if args.context and args.within is None:
                raise StreamnarsError("a question with a tense is about one context; add --in NAME")
            question.context = args.within
    if args.load or args.save:
        from streamnars.journal.store import Store, load, save
    with open_logs(args.files, reading(args)) as logs:
        if args.load:
            reasoner = load(args.load, args.changes, derivations=args.derivations)
            reasoner.step(Tick(live=False))
        else:
            reasoner = Reasoner(config, derivations=args.derivations)
        if args.save:
            # Learn now, and not after a long run, that it is in use or cannot be written.
            with Store(args.save) as store:
                store.survey()
        late = reasoner.statistics().late
        report = None
        if args.report:
            from streamnars.page.report import Report

            report = Report(reasoner)
        with Printer(args.format, logs, progress=not args.no_progress) as printer:
            player = Player(
                reasoner,
                printer,
                speed=args.speed,
                hear=report.hear if report else None,
                observe=report.observe if report else None,
            )
            player.play(logs)
            for question in questions:
                player.ask(question, f"--{question.op}")
    if args.speed and not player.paced:
        note("no record had a time, so --speed did nothing")
    mention_disorder(args, reasoner.statistics().late - late)
    if args.save:
        save(reasoner, args.save)
    # These ask questions of their own, which saved state must not remember.
    if report:
        title = ", ".join(os.path.basename(log.name) for log in logs)
        Path(args.report).write_text(report.html(title, player.errors), "utf-8")
    if args.graphviz:
        _draw(reasoner, questions, args.graphviz)
    return 1 if player.errors else 0


def _draw(reasoner: Reasoner, questions: list[Ask | Predict], path: str) -> None:
    from streamnars.page.graphviz import dot

    replies = [reasoner.step(attrs.evolve(each, explain=True, limit=1)) for each in questions]
    proofs = [a.why for reply in replies if isinstance(reply, Answers) for a in reply if a.why]
    if not proofs:
        raise StreamnarsError(f"{path}: not written, for there is no answer to prove")
    Path(path).write_text(dot(proofs), "utf-8")


def _question(text: str) -> Ask:
    """Its question mark is needed only before a tense."""
    try:
        record = decode(text) if re.search(r"\?\s*(:\S+:)?\s*$", text) else Ask(text)
        if not isinstance(record, Ask):
            raise InputError("this is not a question")
        canonical(record.statement)
    except InputError as error:
        raise argparse.ArgumentTypeError(f"{text!r}: {error}") from None
    return Ask(**attrs.asdict(record))


def _speed(text: str) -> float:
    try:
        speed = float(text.removesuffix("x"))
    except ValueError:
        speed = math.nan
    if not 0 < speed < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")
    return speed
