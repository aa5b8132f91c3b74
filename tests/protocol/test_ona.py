import subprocess
import sys

import pytest

from streamnars import InputError, load_config
from streamnars.protocol.ona import DEFAULTS, Session
from streamnars.protocol.ona.spelling import from_ona, to_ona


def say(text, session=None):
    """The replies, but for the echoes."""
    session = session or Session(load_config(None, DEFAULTS))
    lines = ["*volume=0", "*motorbabbling=false", *text.split("\n")]
    return [
        reply for line in lines for reply in session.feed(line) if not reply.startswith("Input")
    ]


@pytest.mark.parametrize(
    "spelled",
    [
        "<(a * b * c) --> r>",
        "<{a b} --> [p q]>",
        "<a --> (r /1 b)>",
        "<(r \\2 a) --> b>",
        "<((a &/ b) &/ <({SELF} * x) --> ^say>) =/> (! G)>",
        "<(<($1 * #1) --> at> &/ ^go) =/> <$1 --> [seen]>>",
        "<({a} * {b}) --> (+ big)>",
        "<({a} * {b}) --> (= big)>",
        '<"(+ a) |-> b" --> text>',
    ],
)
def test_onas_spelling_is_read_and_printed(spelled):
    assert to_ona(from_ona(spelled)[0]) == spelled


def test_an_answer_lists_the_inputs_behind_it():
    assert say("<a --> b>.\n<b --> c>.\n<a --> c>?\n<x --> y>?") == [
        "Answer: <a --> c>. creationTime=3 Stamp=[2,1] "
        "Truth: frequency=1.000000, confidence=0.810000",
        "Answer: None.",
    ]


def test_each_input_and_cycle_takes_a_tick_unless_it_is_concurrent():
    *_, now, together = say("a. :|:\n5\n\nb. :|:\n*concurrent\nc. :|:\nb? :|:\n<b =|> c>?")
    assert now.startswith("Answer: b. :|: occurrenceTime=8 ")
    assert "frequency=1.000000" in together


def test_a_decision_is_printed_with_its_reason():
    script = "*setopname 1 ^grab\ndt=2 <(a &/ <({SELF} * {x}) --> ^grab>) =/> G>.\na. :|:\nG! :|:"
    reason, action = say(script)
    assert "dt=2.000000 precondition: a. :|:" in reason
    assert action == "^grab executed with args ({SELF} * {x})"
    assert say("*decisionthreshold=0.99\n" + script) == []


def test_babbling_keeps_to_the_first_operations_and_their_arguments():
    setup = "*babblingops=1\n*motorbabbling=true\n*setoparg 1 1 x\n*setoparg 1 2 y\n"
    assert set(say(setup + "a. :|:\nG! :|:\n" * 9 + "//")) == {
        "^left executed with args ({SELF} * x)",
        "^left executed with args ({SELF} * y)",
        "Comment: ",
    }


def test_an_operation_may_report_its_arguments():
    said = say("*setopstdin 1\n^left! :|:\n({SELF} * far)\n<({SELF} * ?x) --> ^left>? :|:")
    assert said[1] == "//Operation result product expected:"
    assert said[2].startswith("Answer: <({SELF} * far) --> ^left>.")


def test_degrees_compare_and_the_comparison_is_transitive():
    said = say(
        "<{a} |-> [big]>. :|: %0.2%\n<{b} |-> [big]>. :|: %0.6%\n"
        "<({c} * {b}) --> (+ big)>. :|:\n*query 0.7 <({?x} * {a}) --> (+ big)>? :|:"
    )
    assert [reply.split(" --> ")[0] for reply in said] == [
        "Answer: <({b} * {a})",
        "Answer: <({c} * {a})",
    ]


def test_concepts_read_back_to_the_same_answers():
    questions = "\n<a --> b>?\n<x =/> y>?"
    *printed, _, one, two = say(
        "<a --> b>. %0.7%\n<a --> b>.\nx. :|:\ny. :|:\n*concepts" + questions
    )
    again = say("\n".join(printed[1:]) + questions)
    assert [r.split("Truth")[1] for r in again] == [r.split("Truth")[1] for r in (one, two)]


def test_reset_keeps_the_operations_and_volume_shows_conclusions():
    assert say("*setopname 1 ^hop\na.\n*reset\na?\n^hop! :|:") == [
        "Answer: None.",
        "^hop executed with args ",
    ]
    assert any(
        r.startswith("Derived: <a --> c>.") for r in say("*volume=100\n<a --> b>.\n<b --> c>.")
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("*volum=3", "did you mean 'volume'"),
        ("*motorbabbling=2", "from 0 to 1"),
        ("*setopname x ^a", "numbered"),
        ("*setopname 1 two words", "expected"),
        ("<a |-> b>.", "a degree"),
        ('{"op": "stats"}', "no other records"),
    ],
)
def test_a_bad_line_changes_nothing(line, cause):
    session = Session(load_config(None, DEFAULTS))
    with pytest.raises(InputError, match=cause):
        session.feed(line)
    assert say("^left! :|:", session) == ["^left executed with args "]


@pytest.mark.once
def test_the_process_answers_line_by_line_and_survives_a_bad_one():
    command = [sys.executable, "-m", "streamnars", "shell", "--dialect", "ona"]
    with subprocess.Popen(command, stdin=-1, stdout=-1, text=True, bufsize=1) as shell:
        shell.stdin.write("<a --> .\n0\n")
        assert [shell.stdout.readline() for _ in range(3)] == [
            "Error: line 1: column 8: expected a term, found the end\n",
            "performing 0 inference steps:\n",
            "done with 0 additional inference steps.\n",
        ]
        shell.stdin.write("quit\n")
        assert shell.wait() == 1
