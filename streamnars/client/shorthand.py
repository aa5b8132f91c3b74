"""The shell's short commands, and what it can complete."""

import re
from collections.abc import Iterator

from streamnars.errors import InputError, suggest
from streamnars.protocol.lines import from_fields
from streamnars.records import OPS, Ask, Operation, Predict, Result, Retract, Unwatch, Watch
from streamnars.runtime.feed import Item

HELP = """\
<robin --> bird>.      tell; a truth value such as %0.9;0.8% may follow
<robin --> ?x>?        watch: answer now, and at each change
<door --> [open]>. :|: an event; with ! in place of the full stop, a goal
ask STATEMENT          answer once
why STATEMENT          answer once, with the proof
unwatch STATEMENT      stop watching
retract source NAME    take out what a source told; or: retract evidence ID
rules                  the rules that the instances support
predict [CONTEXT]      the events expected next
offer ^NAME            be asked to carry this operation out
result NUMBER [ERROR]  say how an execution ended
subscribe              hear of all surprises and decisions in a daemon
stats                  the counters
100                    think for so many cycles
{"op": "tell", ...}    any record, as JSON
help, quit
"""
COMMANDS = (
    *("ask", "why", "watch", "unwatch", "retract", "rules"),
    *("predict", "offer", "result", "subscribe", "stats", "help", "quit"),
)
WORDS = 10_000  # remembered for completion

_COMMAND = re.compile(r"\s*([a-z]+)(?:\s+|$)")
_WORD = re.compile(r"\w+(?:[-.]\w+)*")


def expand(line: str) -> Item:
    """The record for a short command. Any other line is left as it is."""
    match = _COMMAND.match(line)
    if match is None:
        return line
    command, rest = match[1], line[match.end() :].rstrip()
    # Blanks in place of the command keep an error's column true.
    statement = " " * match.end() + rest.removesuffix("?")
    if command in ("ask", "why"):
        return Ask(statement, explain=command == "why")
    if command in ("watch", "unwatch"):
        return Watch(statement) if command == "watch" else Unwatch(statement)
    if command in ("rules", "stats", "subscribe") and not rest:
        return from_fields({"op": command})
    if command == "predict":
        return Predict(rest or None)
    if command == "offer":
        return Operation(rest)
    if command == "result":
        result = re.fullmatch(r"([0-9]{1,18})(?:\s+(.+))?", rest)
        return Result(int(result[1]), result[2]) if result else InputError("write: result NUMBER")
    if command == "retract":
        match rest.split(maxsplit=1):
            case ["source", name]:
                return Retract(source=name)
            case ["evidence", name]:
                return Retract(evidence=name)
        return InputError("write: retract source NAME, or retract evidence ID")
    if rest:
        return line
    return InputError(f"unknown command {command[:40]!r}; {suggest(command, COMMANDS)}")


class Vocabulary:
    """The words lately seen in statements."""

    def __init__(self) -> None:
        self._words: dict[str, None] = {}

    def learn(self, text: str) -> None:
        for word in _WORD.findall(text):
            self._words.pop(word, None)
            self._words[word] = None
        while len(self._words) > WORDS:
            del self._words[next(iter(self._words))]

    def complete(self, before: str) -> Iterator[tuple[str, int]]:
        """Each word that could end the text `before`, with how much of it is typed."""
        typed = re.split(r"[^\w.-]", before)[-1]
        head = before.removesuffix(typed).strip()
        if not head:
            words = list(COMMANDS)
        elif head == "retract":
            words = ["source", "evidence"]
        elif re.search(r'"op"\s*:\s*"$', head):
            words = list(OPS)
        else:
            words = list(self._words)[::-1]
        return ((word, len(typed)) for word in words if word.startswith(typed))
