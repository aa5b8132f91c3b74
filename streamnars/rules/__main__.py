"""Print the rule reference: `python -m streamnars.rules`."""

from collections.abc import Iterator
from itertools import groupby

from streamnars.rules.rulebook import Rulebook
from streamnars.truth.functions import FUNCTIONS

_OPENING = """# Rules

This page is printed from the rule table by `python -m streamnars.rules`.
[Logic](logic.md) says how the rules are used.

A capital letter stands for any term. In an unordered compound the first part is one member and the
second is the rest. `..Z` is the rest of a product or image, around one place in it. Premises match
up to unification of their variables. Every rule runs forward and backward, unless it is marked:

| Mark | Meaning |
|---|---|
| `asked` | only when a question calls for the conclusion |
| `composes` | forward only in spare cycles, and only from told premises |
| `binds#` | the second premise binds the dependent variables of the first |
| `M:$`, `M:#` | the term M becomes an independent or a dependent variable |
| `particular` | the conclusion is the premise, with a question's terms for its variables |
| `tallied` | applied only to all instances at once, when a statement with variables is weighed |"""

_FUNCTIONS = """
## Truth functions

Subscripts number the premises in the order above, and or(a,b) = a + b - ab. A weak function gives
at most one unit of evidence w, so c = w / (w + k). With `logic.calculus = "modern"`,
`modern_deduction` takes the place of `deduction`.

| Function | Strength | Formula |
|---|---|---|"""


def _lines() -> Iterator[str]:
    yield _OPENING
    for level, rules in groupby(Rulebook("paper").rules, key=lambda rule: rule.level):
        yield f"\n## {level}\n\n| Rule | Form | Function | Marks |\n|---|---|---|---|"
        for rule in rules:
            form = rule.notation.replace("|-", "⊢").replace("|", r"\|")
            yield f"| {rule.name} | `{form}` | {rule.function.name} | {' '.join(rule.marks)} |"
    yield _FUNCTIONS
    for function in FUNCTIONS.values():
        yield f"| {function.name} | {'weak' if function.weak else 'strong'} | {function.text} |"


if __name__ == "__main__":
    print("\n".join(_lines()))
