"""What every support of a statement has in common."""

import math

from streamnars.terms.term import Term


class Proof:
    """One body of evidence for a statement. Its `amount` is infinite for a definition."""

    def __init__(self, statement: Term) -> None:
        self.statement = statement
        self.frequency = 0.5
        self.confidence = 0.0
        self.amount = 0.0
        # The bits of the statements in it: where two signatures share none, nor do the proofs.
        self.signature = statement.bit
        self.steps = 0
        self.weak = False  # whether a weak rule has a part in it
        self.alive = True

    def refresh(self) -> bool:
        """Bring the truth up to date with the evidence held; false if some of that is gone."""
        return self.alive

    def amounts(self) -> tuple[float, float]:
        return self.frequency * self.amount, (1.0 - self.frequency) * self.amount

    def is_definition(self) -> bool:
        return self.amount == math.inf

    def fingerprint(self) -> int:
        """A number that depends on content alone, to break ties whatever the order of arrival."""
        raise NotImplementedError
