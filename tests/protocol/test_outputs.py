import json

import attrs
import pytest

from streamnars.errors import StreamnarsError
from streamnars.protocol.outputs import decode_output, encode_output
from streamnars.protocol.text import amount, moment, render, share
from streamnars.records import (
    Ack,
    Answer,
    Answers,
    Derived,
    Error,
    Execute,
    Statistics,
    Surprise,
    Why,
)


def leaf(statement, **names):
    return Why(statement, "evidence", 1.0, 0.9, 9.0, 0.0, **names)


def reply(*answers, **fields):
    return attrs.evolve(Answers("<a --> ?x>", 3.0, 3, "asked", True, answers), **fields)


INNER = Why("<a --> c>", "deduction", 1, 0.81, 4.26, 0, (leaf("<a --> 猫>"), leaf("<猫 --> c>")))
NAMED = leaf("<c --> d>", sources=("guide",), evidence=("e1", "e2"), omitted=3)
WHY = Why("<a --> d>", "deduction", 1.0, 0.729, 2.69, 0.0, (INNER, NAMED))
EXPLAINED = Answer("<a --> d>", 1.0, 0.729, 0.86, 2.69, 0.0, 0.729, 1.0, WHY)
DEFINITION = Answer("<a --> b>", 1.0, 1.0, 1.0, None, None, 1.0, 1.0)
COUNTERS = Statistics(**{f.name: 1 for f in attrs.fields(Statistics)})


@pytest.mark.parametrize(
    "output",
    [
        reply(),
        reply(EXPLAINED, DEFINITION, id=0),
        Ack(""),
        Error("no\nway", "log", 3, 4, "q"),
        Derived("<a --> b>", "?", None, None, "deduction"),
        COUNTERS,
    ],
)
def test_every_output_survives_its_line(output):
    line = encode_output(output)
    assert line.splitlines(keepends=True) == [line]
    assert decode_output(line) == output


def test_defaults_are_left_out_but_a_definitions_amounts_are_null():
    assert encode_output(Error("no", line=2)) == b'{"type":"error","message":"no","line":2}\n'
    fields = json.loads(encode_output(reply(DEFINITION)))
    assert "id" not in fields
    assert "why" not in fields["answers"][0]
    assert fields["answers"][0]["positive"] is None
    assert json.loads(encode_output(reply()))["answers"] == []


@pytest.mark.parametrize("line", [b"HTTP/1.1 400", b'{"type":"other"}', b'{"type":"ack"}', b"\xff"])
def test_a_foreign_line_is_a_clear_error(line):
    with pytest.raises(StreamnarsError, match="not an output"):
        decode_output(line)


def test_a_proof_is_an_aligned_tree():
    assert render(reply(EXPLAINED, DEFINITION, id="q")).splitlines() == [
        "<a --> ?x>?  [q] asked at t=3",
        "  <a --> d>         f=1.00 c=0.73  2.69 for, 0 against; deduction",
        "  ├─ <a --> c>      f=1.00 c=0.81  deduction",
        "  │  ├─ <a --> 猫>  f=1.00 c=0.90  told",
        "  │  └─ <猫 --> c>  f=1.00 c=0.90  told",
        "  └─ <c --> d>      f=1.00 c=0.90  told by guide as e1, e2 (3 not shown)",
        "  <a --> b>         f=1.00 c=1.00  by definition",
    ]


def test_an_empty_or_cut_reply_says_so():
    text = render(reply(complete=False))
    assert "nothing known" in text
    assert "budget ran out" in text


def test_an_error_starts_with_its_place():
    assert render(Error("no", "a.nal", 3, 4, "q")) == "a.nal:3:4: error: no [q]\n"
    assert render(Error("no")) == "error: no\n"


def test_users_text_cannot_drive_the_terminal():
    odd = "\x1b[2J\n\x9b\u202e"
    why = leaf(odd, sources=(odd,), evidence=(odd,))
    answer = attrs.evolve(EXPLAINED, statement=odd, why=attrs.evolve(why, premises=(why,)))
    for output, lines in [
        (reply(answer, id=odd, question=odd), 3),
        (Error(odd, odd, 1, 1, odd), 1),
        (Derived(odd, ".", 1.0, 0.9, "r"), 1),
        (attrs.evolve(COUNTERS, id=odd), 6),
        (Surprise("missing", odd, odd, answer, 1.0, odd), 3),
        (Execute(1, odd, (odd,), odd, "goal", odd, 0.9, 1.0, odd, answer, odd), 3),
    ]:
        text = render(output)
        assert text.count("\n") == lines
        assert text.replace("\n", "").isprintable()
        assert r"\x1b[2J\n\x9b\u202e" in text


def test_rounding_never_claims_certainty():
    shown = [share(x) for x in (1, 0.9999, 1 - 1e-12, 0.004, 0)]
    assert shown == ["1.00", "0.9999", "0.999999", "0.004", "0.00"]
    assert [amount(x) for x in (0, 0.001, 4.263, 100)] == ["0", "0.001", "4.26", "100"]


def test_times_show_as_dates_where_they_look_like_them():
    shown = [moment(x) for x in (0, 120, 1.5, 1772359200, 1e15)]
    assert shown == ["t=0", "t=120", "t=1.5", "2026-03-01 10:00:00Z", "t=1000000000000000"]
