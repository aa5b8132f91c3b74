"""ONA's numbered table of operations, as offers to the reasoner."""

from streamnars import limits
from streamnars.errors import InputError
from streamnars.records import Operation

_BUILT_IN = "left right up down say pick drop go activate deactivate"
BABBLING = 0.2


class Motors:
    def __init__(self) -> None:
        self.names = {number: f"^{name}" for number, name in enumerate(_BUILT_IN.split(), 1)}
        self.arguments: dict[int, dict[int, str]] = {}
        self.answering: set[int] = set()  # those whose result the client sends
        self.babbling = BABBLING
        self.babblers = len(self.names)

    def number(self, text: str) -> int:
        if not text.isdecimal() or len(text) > 6 or not 1 <= int(text) <= limits.OPERATIONS:
            raise InputError(f"operations and arguments are numbered from 1 to {limits.OPERATIONS}")
        return int(text)

    def rename(self, number: int, name: str) -> None:
        """A name has one number, so it leaves the one it had."""
        self.names = {other: held for other, held in self.names.items() if held != name}
        self.names[number] = name

    def offers(self) -> list[Operation]:
        return [
            Operation(
                name,
                self.babbling if number <= self.babblers else 0.0,
                self._listed(number),
                timeout=0.0,
            )
            for number, name in sorted(self.names.items())
        ]

    def _listed(self, number: int) -> str | None:
        given = self.arguments.get(number)
        return "{" + ",".join(given.values()) + "}" if given else None

    def awaits_result(self, name: str) -> bool:
        return any(self.names.get(number) == name for number in self.answering)
