"""The fixed limits. Those that scale with the memory budget are in `settings`."""

from typing import Final

LINE_BYTES: Final = 65_536
NESTING: Final = 32
NAME_LENGTH: Final = 1_024  # of a request id, an evidence id, a source or a context
AMOUNT: Final = 1e15  # of evidence in one report
TIME_S: Final = 1e15  # either side of the epoch
ANSWERS: Final = 10_000  # in one reply
CYCLES: Final = 1_000_000_000  # in one request
EXPLAINED_DEPTH: Final = 64
EXPLAINED_PREMISES: Final = 200  # under one step of an explanation
EXPLAINED_NAMES: Final = 20  # sources, and evidence ids, on one leaf of an explanation
EVENT_NESTING: Final = 24
EVENT_LENGTH: Final = 8_192  # characters, spelled canonically
GOALS: Final = 10_000  # standing, and as many again for now
GOALS_IN_CONTEXT: Final = 64
OPERATIONS: Final = 1_000
ARGUMENTS: Final = 100  # that one operation may be tried with
EXECUTIONS: Final = 10_000  # that await a result
