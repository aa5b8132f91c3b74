"""An example for each line of the rule table up to NAL 6, drawn backward and forward."""

import re

import pytest

from streamnars.records import Derived
from streamnars.rules.inference import Inference
from streamnars.rules.rulebook import Rulebook
from streamnars.search.goals import ways_to_conclude
from streamnars.terms import canonical
from streamnars.terms.parser import parse
from streamnars.terms.table import TermTable
from tests.core.support import MODERN, best, near, reasoner

# The first premise is told as %0.9;0.9% and the second as %0.8;0.7%. Worked from the formulas.
# A conjunct is removed from a compound that is doubted, %0.1;0.9%.
TRUTHS = {
    "deduction": (0.72 / 0.98, 0.98 * 0.63),
    "abduction": (0.8, 0.567 / 1.567),
    "induction": (0.9, 0.504 / 1.504),
    "exemplification": (1, 0.4536 / 1.4536),
    "conversion": (1, 0.81 / 1.81),
    "comparison": (0.72 / 0.98, 0.6174 / 1.6174),
    "analogy": (0.72, 0.504),
    "resemblance": (0.72, 0.6174),
    "asymmetry": (0.9, 0.81),
    "symmetry": (0.9, 0.9 / 1.9),
    "identity": (0.9, 0.9),
    "intersection": (0.72, 0.63),
    "union": (0.98, 0.63),
    "difference": (0.18, 0.63),
    "negation": (0.1, 0.9),
    "contraposition": (0, 0.09 / 1.09),
    "structural": (0.9, 0.729),
    "structural_negation": (0.1, 0.729),
    "disjunct_removal": (0.18, 0.18 * 0.63),
    "conjunct_removal": (0.28, 0.72 * 0.63),
    "minuend_removal": (0.08, 0.08 * 0.63),
    "subtrahend_removal": (0.98, 0.02 * 0.63),
    "anonymous_analogy": (0.72, 0.9 * 0.7 * 0.9 / 1.9),
}

# The function, the premises and the conclusion.
EXAMPLES = r"""
deduction  <tree --> plant>  <oak --> tree>  <oak --> plant>
abduction  <oak --> tree>  <elm --> tree>  <elm --> oak>
induction  <oak --> tall>  <oak --> tree>  <tree --> tall>
exemplification  <oak --> tree>  <tree --> plant>  <plant --> oak>
conversion  <oak --> tree>  <tree --> oak>

comparison  <oak --> tall>  <oak --> tree>  <tall <-> tree>
comparison  <oak --> tree>  <elm --> tree>  <elm <-> oak>
analogy  <oak --> tree>  <elm <-> oak>  <elm --> tree>
analogy  <oak --> tree>  <tree <-> shrub>  <oak --> shrub>
resemblance  <oak <-> ash>  <elm <-> oak>  <elm <-> ash>
intersection  <oak --> elm>  <elm --> oak>  <oak <-> elm>
conjunct_removal  <oak <-> elm>  <elm --> oak>  <oak --> elm>
asymmetry  <oak <-> elm>  <oak --> elm>
symmetry  <oak --> elm>  <oak <-> elm>
identity  <dawn --> {venus}>  <dawn <-> {venus}>
identity  <[red] --> hue>  <[red] <-> hue>
identity  <dawn <-> {venus}>  <dawn --> {venus}>
identity  <[red] <-> hue>  <[red] --> hue>
identity  <{dawn} <-> {venus}>  <dawn <-> venus>
identity  <[red] <-> [ruby]>  <red <-> ruby>
structural  <dawn <-> venus>  <{dawn} <-> {venus}>
structural  <red <-> ruby>  <[red] <-> [ruby]>

intersection  <oak --> tall>  <oak --> old>  <oak --> (&,tall,old)>
union  <oak --> tall>  <oak --> old>  <oak --> (|,tall,old)>
difference  <oak --> tall>  <oak --> old>  <oak --> (-,tall,old)>
intersection  <oak --> tree>  <elm --> tree>  <(|,oak,elm) --> tree>
union  <oak --> tree>  <elm --> tree>  <(&,oak,elm) --> tree>
difference  <oak --> tree>  <elm --> tree>  <(~,oak,elm) --> tree>
conjunct_removal  <oak --> (&,tall,old)>  <oak --> tall>  <oak --> old>
disjunct_removal  <oak --> (|,tall,old)>  <oak --> tall>  <oak --> old>
minuend_removal  <oak --> (-,tall,old)>  <oak --> tall>  <oak --> old>
subtrahend_removal  <oak --> (-,tall,old)>  <oak --> old>  <oak --> tall>
conjunct_removal  <(|,oak,elm) --> tree>  <oak --> tree>  <elm --> tree>
disjunct_removal  <(&,oak,elm) --> tree>  <oak --> tree>  <elm --> tree>
minuend_removal  <(~,oak,elm) --> tree>  <oak --> tree>  <elm --> tree>
subtrahend_removal  <(~,oak,elm) --> tree>  <elm --> tree>  <oak --> tree>
structural  <oak --> (&,tall,old)>  <oak --> tall>
structural  <oak --> [tall,old,green]>  <oak --> [old]>
structural  <oak --> (-,tall,old)>  <oak --> tall>
structural_negation  <oak --> (-,tall,old)>  <oak --> old>
structural  <(|,oak,elm) --> tree>  <oak --> tree>
structural  <{oak,elm,ash} --> tree>  <{ash,oak} --> tree>
structural  <(~,oak,elm) --> tree>  <oak --> tree>
structural_negation  <(~,oak,elm) --> tree>  <elm --> tree>
structural  <oak --> tall>  <oak --> (|,tall,old)>
structural_negation  <oak --> old>  <oak --> (-,tall,old)>
structural  <oak --> tree>  <(&,oak,old) --> tree>
structural_negation  <elm --> tree>  <(~,oak,elm) --> tree>
structural  <oak --> tree>  <(&,oak,old) --> (&,tree,old)>
structural  <oak --> tree>  <(|,oak,old) --> (|,tree,old)>
structural  <oak --> tree>  <(-,oak,old) --> (-,tree,old)>
structural  <oak --> tree>  <(-,old,tree) --> (-,old,oak)>
structural  <oak --> tree>  <(~,oak,old) --> (~,tree,old)>
structural  <oak --> tree>  <(~,old,tree) --> (~,old,oak)>

identity  <(*,ann,bob,pen) --> gives>  <bob --> (/,gives,ann,_,pen)>
identity  <bob --> (/,gives,ann,_,pen)>  <(*,ann,bob,pen) --> gives>
identity  <sale --> (*,shop,pen)>  <(\,sale,shop,_) --> pen>
identity  <(\,sale,shop,_) --> pen>  <sale --> (*,shop,pen)>
structural  <oak --> tree>  <(*,ivy,oak) --> (*,ivy,tree)>
structural  <oak <-> elm>  <(*,ivy,oak) --> (*,ivy,elm)>
structural  <oak <-> elm>  <(*,ivy,oak) <-> (*,ivy,elm)>
structural  <climbs --> touches>  <(/,climbs,_,oak) --> (/,touches,_,oak)>
structural  <sale --> trade>  <(\,sale,_,pen) --> (\,trade,_,pen)>
structural  <oak --> tree>  <(/,climbs,_,tree) --> (/,climbs,_,oak)>
structural  <pen --> tool>  <(\,sale,_,tool) --> (\,sale,_,pen)>

negation  (--,rain)  rain
negation  rain  (--,rain)
intersection  rain  wind  (&&,rain,wind)
union  rain  wind  (||,rain,wind)
structural  rain  (||,rain,wind)
structural  (&&,rain,wind)  rain
conjunct_removal  (&&,rain,wind)  rain  wind
disjunct_removal  (||,rain,wind)  rain  wind

deduction  <wet ==> mud>  <rain ==> wet>  <rain ==> mud>
abduction  <rain ==> wet>  <dew ==> wet>  <dew ==> rain>
induction  <rain ==> mud>  <rain ==> wet>  <wet ==> mud>
exemplification  <rain ==> wet>  <wet ==> mud>  <mud ==> rain>
conversion  <rain ==> wet>  <wet ==> rain>
comparison  <rain ==> mud>  <rain ==> wet>  <mud <=> wet>
comparison  <rain ==> wet>  <dew ==> wet>  <dew <=> rain>
analogy  <rain ==> wet>  <dew <=> rain>  <dew ==> wet>
analogy  <rain ==> wet>  <wet <=> mud>  <rain ==> mud>
resemblance  <wet <=> mud>  <rain <=> wet>  <rain <=> mud>
intersection  <rain ==> wet>  <wet ==> rain>  <rain <=> wet>
conjunct_removal  <rain <=> wet>  <wet ==> rain>  <rain ==> wet>
asymmetry  <rain <=> wet>  <rain ==> wet>
symmetry  <rain ==> wet>  <rain <=> wet>
contraposition  <rain ==> wet>  <(--,wet) ==> (--,rain)>
contraposition  <(--,sun) ==> cold>  <(--,cold) ==> sun>
contraposition  <sun ==> (--,cold)>  <cold ==> (--,sun)>
intersection  <rain ==> wet>  <rain ==> mud>  <rain ==> (&&,wet,mud)>
union  <rain ==> wet>  <rain ==> mud>  <rain ==> (||,wet,mud)>
intersection  <rain ==> wet>  <dew ==> wet>  <(||,rain,dew) ==> wet>
union  <rain ==> wet>  <dew ==> wet>  <(&&,rain,dew) ==> wet>
conjunct_removal  <rain ==> (&&,wet,mud)>  <rain ==> wet>  <rain ==> mud>
disjunct_removal  <rain ==> (||,wet,mud)>  <rain ==> wet>  <rain ==> mud>
conjunct_removal  <(||,rain,dew) ==> wet>  <rain ==> wet>  <dew ==> wet>
structural  <rain ==> (&&,wet,mud)>  <rain ==> wet>
structural  <(||,rain,dew) ==> wet>  <rain ==> wet>

deduction  <rain ==> wet>  rain  wet
deduction  <(&&,rain,cold) ==> ice>  rain  <cold ==> ice>
deduction  <(&&,rain,cold,night) ==> ice>  rain  <(&&,cold,night) ==> ice>
abduction  <rain ==> wet>  wet  rain
analogy  rain  <rain <=> wet>  wet
deduction  <(&&,wet,cold) ==> ice>  <rain ==> wet>  <(&&,rain,cold) ==> ice>
induction  <(&&,rain,cold) ==> ice>  <rain ==> wet>  <(&&,wet,cold) ==> ice>
abduction  <cold ==> ice>  <(&&,wet,cold) ==> ice>  wet
abduction  <(&&,cold,night) ==> ice>  <(&&,wet,cold,night) ==> ice>  wet
abduction  <(&&,cold,wet) ==> ice>  <(&&,cold,rain) ==> ice>  <rain ==> wet>

induction  <oak --> tall>  <oak --> tree>  <<$1 --> tree> ==> <$1 --> tall>>
induction  <oak --> tree>  <elm --> tree>  <<elm --> $1> ==> <oak --> $1>>
comparison  <oak --> tall>  <oak --> tree>  <<$1 --> tree> <=> <$1 --> tall>>
comparison  <oak --> tree>  <elm --> tree>  <<elm --> $1> <=> <oak --> $1>>
induction  <(*,ivy,oak) --> on>  <oak --> tree>  <<$1 --> tree> ==> <(*,ivy,$1) --> on>>
induction  <{a} --> (/,on,_,{b})>  <{a} --> ivy>  <<$1 --> ivy> ==> <$1 --> (/,on,_,{b})>>
induction  (&&,<#1 --> ivy>,<oak --> (/,on,#1,_)>)  <oak --> tree>
    <<$1 --> tree> ==> (&&,<#2 --> ivy>,<$1 --> (/,on,#2,_)>)>
intersection  <oak --> tall>  <oak --> tree>  (&&,<#1 --> tall>,<#1 --> tree>)
intersection  <oak --> tree>  <elm --> tree>  (&&,<oak --> #1>,<elm --> #1>)
intersection  (&&,<#1 --> ivy>,<oak --> (/,on,#1,_)>)  <oak --> tree>
    (&&,<#1 --> ivy>,<#2 --> tree>,<#2 --> (/,on,#1,_)>)
anonymous_analogy  (&&,<#1 --> tree>,<#1 --> tall>)  <oak --> tree>  <oak --> tall>
anonymous_analogy  (&&,<#1 --> ivy>,<#2 --> tree>,<#2 --> (/,on,#1,_)>)  <oak --> tree>
    (&&,<#1 --> ivy>,<oak --> (/,on,#1,_)>)
anonymous_analogy  <<$1 --> tree> ==> (&&,<#2 --> ivy>,<$1 --> (/,on,#2,_)>)>  <{a} --> ivy>
    <<$1 --> tree> ==> <$1 --> (/,on,{a},_)>>
deduction  (&&,<#1 --> tree>,<<$2 --> ivy> ==> <#1 --> (/,on,$2,_)>>)  <{a} --> ivy>
    (&&,<#1 --> tree>,<#1 --> (/,on,{a},_)>)
deduction  <<$1 --> tree> ==> <$1 --> tall>>  <oak --> tree>  <oak --> tall>
deduction  <(&&,<$1 --> ivy>,<$2 --> tree>) ==> <$2 --> (/,on,$1,_)>>  <oak --> tree>
    <<$1 --> ivy> ==> <oak --> (/,on,$1,_)>>
deduction  <(&&,<#1 --> tree>,<#1 --> (/,on,$2,_)>) ==> <$2 --> ivy>>  <oak --> tree>
    <<oak --> (/,on,$1,_)> ==> <$1 --> ivy>>
deduction  <(&&,<$1 --> tall>,<$1 --> green>) ==> <$1 --> tree>>  <<$1 --> huge> ==> <$1 --> tall>>
    <(&&,<$1 --> huge>,<$1 --> green>) ==> <$1 --> tree>>
identity  <<$1 --> tree> ==> <$1 --> tall>>  <<oak --> tree> ==> <oak --> tall>>
identity  <<$1 --> tree> <=> <$1 --> tall>>  <<oak --> tree> <=> <oak --> tall>>
"""

CASES = [line.split("  ") for line in EXAMPLES.replace("\n    ", "  ").splitlines() if line]
BOOK = Rulebook("paper")
RULES = [
    rule
    for rule in BOOK.rules
    if not rule.tallied and not re.search(r"=[/|\\]>|<[/|]>|&[/|]", rule.notation)
]
cases = pytest.mark.parametrize("case", CASES, ids=[" ".join(case) for case in CASES])


def rules_of(case):
    """The lines of the table of which this is an example."""
    terms = TermTable()
    inference = Inference(terms, 1.0)
    *premises, conclusion = [parse(terms, text) for text in case[1:]]
    first, second = [*premises, None][:2]
    found = []
    for rule in set(RULES).intersection(BOOK.concluding(conclusion)):
        fits = len(rule.premises) == len(premises) and all(
            pattern.admits(premise.connector)
            for pattern, premise in zip(rule.premises, premises, strict=True)
        )
        if fits and rule.function.name == case[0]:
            for way in ways_to_conclude(terms, rule, conclusion):
                if "particular" in rule.marks:
                    drawn = first.variables and inference.match_premise(rule, 0, first, way)
                else:
                    drawn = conclusion in inference.conclusions(rule, first, second, way)
                if case[0] in ("intersection", "union") and not drawn:
                    drawn = conclusion in inference.conclusions(rule, second, first, way)
                if drawn:
                    found.append(rule)
    return found


def told(case):
    truths = ["%0.1;0.9%" if case[0] == "conjunct_removal" else "%0.9;0.9%", "%0.8;0.7%"]
    lines = [f"{premise}. {truth}" for premise, truth in zip(case[1:-1], truths, strict=False)]
    return reasoner(lines, derivations=True)


def drawn(nars, case):
    return [
        (notice.frequency, notice.confidence)
        for _, notice in nars.drain()
        if isinstance(notice, Derived) and notice.statement == canonical(case[-1])
    ]


def test_no_rule_lacks_an_example():
    assert set(RULES) == {rule for case in CASES for rule in rules_of(case)}


@cases
def test_a_question_draws_the_conclusion(case):
    nars = told(case)
    nars.drain()
    answer = best(nars, case[-1])
    assert rules_of(case)
    assert near(TRUTHS[case[0]]) in [*drawn(nars, case), (answer.frequency, answer.confidence)]
    assert answer.confidence >= TRUTHS[case[0]][1] - 1e-9


@cases
def test_thinking_draws_the_conclusion_unless_it_must_be_asked_for(case):
    nars = told(case)
    nars.think(1000)
    assert not nars.busy
    if case[0] != "negation" and case[1] != "<{oak,elm,ash} --> tree>":
        forward = any(rule.forward for rule in rules_of(case))
        assert (near(TRUTHS[case[0]]) in drawn(nars, case)) == forward


def test_the_modern_calculus_changes_deduction_alone():
    paper, modern = Rulebook("paper").rules, Rulebook("modern").rules
    changed = {(a.function.name, b.function.name) for a, b in zip(paper, modern, strict=True)}
    assert {pair for pair in changed if pair[0] != pair[1]} == {("deduction", "modern_deduction")}
    nars = reasoner("<m --> p>. %0.9%", "<s --> m>. %0.8%", settings=MODERN)
    assert best(nars, "<s --> p>").confidence == near(0.5832)
