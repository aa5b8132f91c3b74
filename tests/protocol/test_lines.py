import json

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamnars import limits
from streamnars.errors import InputError
from streamnars.protocol.lines import decode, encode
from streamnars.records import OPS, Ask, Reset, Retract, Stats, Tell, Think, Tick, Watch
from streamnars.terms import canonical, quote

AB = "<a --> b>"
MARCH_1_AT_10 = 1772359200.0


def refusal(line):
    with pytest.raises(InputError) as caught:
        decode(line)
    return caught.value


def tell(**fields):
    return json.dumps({"op": "tell", "statement": AB, **fields})


@pytest.mark.parametrize(
    ("line", "record"),
    [
        ("<a --> b>.", Tell(AB)),
        ("  <a --> b>.  ", Tell("  " + AB)),
        ("<a --> b>. %0.9;0.8%", Tell(AB, 0.9, 0.8)),
        ("<a --> b>.%0;.5%", Tell(AB, 0.0, 0.5)),
        ("<a --> b>. % 0.9 ; 8e-1 %", Tell(AB, 0.9, 0.8)),
        ("<a --> b>. %0.9;0.8", Tell(AB, 0.9, 0.8)),
        ("<a --> b>. %0%", Tell(AB, 0.0)),
        ("<a --> b>. {0.9 0.8}", Tell(AB, 0.9, 0.8)),
        ("$0.8;0.5$ <a --> b>.", Tell(" " * 10 + AB)),
        ("<a --> b>. // not <c --> d>.", Tell(AB)),
        ("<a --> b>. 'not <c --> d>.", Tell(AB)),
        ('<a --> b>. %1% // an odd " quote', Tell(AB, 1.0)),
        ('<"http://x. %1% ?" --> b>.', Tell('<"http://x. %1% ?" --> b>')),
        (r'<"say \". //" --> b>. %0%', Tell(r'<"say \". //" --> b>', 0.0)),
        ("<web-01.example.org --> v1.5>?", Watch("<web-01.example.org --> v1.5>")),
        ("<?x --> ?y>? // which", Watch("<?x --> ?y>")),
        ("<a --> (/,r,_,b)>?", Watch("<a --> (/,r,_,b)>")),
        ("(! a).", Tell("(! a)")),
        ("404.", Tell("404")),
        ("100", Think(100)),
        (" 0 // rest", Think(0)),
        ("8'*** a title", Think(8)),
        ("*reset", Reset()),
        ("** a title", Reset()),
        ("*stats", Stats()),
        ("*volume=0", None),
        ("", None),
        (" \t ", None),
        ("  // <a --> b>.", None),
        ("  ''<a --> b>.", None),
        (" " + tell(), Tell(AB)),
        (tell(positive=3, negative=0.5, id=7), Tell(AB, positive=3.0, negative=0.5, id=7)),
        (tell(evidence=17, source=3), Tell(AB, evidence="17", source="3")),
        (tell(source='a "b": c', evidence=None), Tell(AB, source='a "b": c')),
        ('{"op":"think","cycles":1e3}', Think(1000)),
        ('{"op":"retract","source":"s"}', Retract(source="s")),
        ('{"statement":"a","explain":true,"op":"ask"}', Ask("a", explain=True)),
    ],
)
def test_a_line_gives_its_record(line, record):
    assert decode(line) == record


@pytest.mark.parametrize(
    ("time", "seconds"),
    [
        (12, 12.0),
        ("2026-03-01T10:00:00Z", MARCH_1_AT_10),
        ("2026-03-01t10:00:00z", MARCH_1_AT_10),
        ("2026-03-01T11:00:00+01:00", MARCH_1_AT_10),
        ("2026-03-01 10:00", MARCH_1_AT_10),
        ("2026-03-01 10:00:00,250", MARCH_1_AT_10 + 0.25),
        ("20260301T100000Z", MARCH_1_AT_10),
        ("2026-03-01", MARCH_1_AT_10 - 36_000),
    ],
)
def test_times(time, seconds):
    assert decode(json.dumps({"op": "tick", "time": time})) == Tick(seconds)


@pytest.mark.parametrize(
    ("line", "cause", "column"),
    [
        ("<a -->", "expected a term", 7),
        ("  <a ~~> b>", "expected a copula", 6),
        ("<a --> b>", "ends with . to tell", 10),
        ("<a --> b> // no mark.", "ends with . to tell", 10),
        ('<"a --> b>.  ', "never closed", 2),
        ("<a --> b>. yes", "unexpected text", 12),
        ("<a --> b>. %1% %0%", "unexpected text", 16),
        ("<a --> b>. %0,9%", "a truth value is written", 12),
        ("<a --> b>. %0.", "a truth value is written", 12),
        ("<a --> b>. %nan;0.9%", "a truth value is written", 12),
        ("<a --> b>? %1%", "no truth value", 12),
        ("<a --> b>@ %1%", "no truth value", 12),
        ("<a --> b>. :!5: %1%", "no tense", 12),
        ('[{"op":"stats"}]', "JSON array", None),
        ("*rest", "unknown command '*rest'", None),
        ("9" * 5000, "at most", None),
        ('{"op":"tell",', "not valid JSON", 14),
        ('{"猫":1 "b":2}', "not valid JSON", 8),
        ("{'op': 'stats'}", "double quotes", 2),
        ('{"op":"stats"}{"op":"stats"}', "extra data", 15),
        ('{"op":"stats","id":' + "[" * 300_000, "nested too deeply", None),
        ('{"op":"think","cycles":' + "9" * 5000 + "}", "too many digits", None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_syntax_names_cause_and_column(line, cause, column):
    error = refusal(line)
    assert cause in error.message
    assert error.column == column


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ('"op":"tell","statement":"a","frequncy":0', "did you mean 'frequency'?"),
        ('"op":"tell","statement":"a","frequncy":null', "did you mean 'frequency'?"),
        ('"op":"TELL"', "did you mean 'tell'?"),
        ('"op":"tell","statement":"a","frequency":null', "frequency is null"),
        ('"op":"tel"', "did you mean 'tell'?"),
        ('"op":["tell"]', 'needs an "op"'),
        ('"statement":"a"', 'needs an "op"'),
        ('"op":"tell"', 'tell needs a "statement"'),
        ('"op":"tell","statement":3', "statement must be text, not 3"),
        ('"op":"tell","statement":"a","frequency":true', "must be a number, not true"),
        ('"op":"tell","statement":"a","frequency":"0.5"', 'must be a number, not "0.5"'),
        ('"op":"tell","statement":"a","source":{"a":1}', "must be text, not an object"),
        ('"op":"tell","statement":"a","confidence":NaN', "must be a finite number"),
        ('"op":"tell","statement":"a","positive":1e999', "must be a finite number"),
        ('"op":"tell","statement":"a","positive":1' + "0" * 400, "too large"),
        ('"op":"tell","statement":"\\ud800"', "surrogate"),
        ('"op":"tell","statement":"a","lower":0,"lower":1', "'lower' is given twice"),
        ('"op":"tell","statement":"a","st\\u0061tement" :"b"', "'statement' is given twice"),
        ('"op":"think","cycles":1.5', "must be a whole number"),
        ('"op":"think","cycles":true', "must be a whole number"),
        ('"op":"tick","time":"01/02/2026"', "ISO 8601"),
        ('"op":"tick","time":"20260301"', "seconds without quotes"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_refused_record_keeps_its_id(fields, cause):
    error = refusal('{"id":7,' + fields + "}")
    assert cause in error.message
    assert error.id == 7


@pytest.mark.parametrize("ids", ['"id":true', '"id":1.5', '"id":[1]', '"id":1,"id":2'])
def test_a_bad_id_is_not_sent_back(ids):
    assert refusal('{"op":"stats",' + ids + "}").id is None


@pytest.mark.parametrize("piece", [". ", "?", '"', "$1;", "/", " ", ". %1", ". :"])
def test_the_longest_line_of_near_misses_is_refused(piece):
    assert refusal("<" + piece * (limits.LINE_BYTES // len(piece) - 2) + "x").column


VALUES = {
    str: st.text(),
    int: st.integers(-(2**70), 2**70),
    float: st.floats(allow_nan=False, allow_infinity=False),
    bool: st.booleans(),
    type(None): st.none(),
}


def records_of(kind):
    fields = {f.name: getattr(f.type, "__args__", [f.type]) for f in attrs.fields(kind)}
    return st.builds(kind, **{name: st.one_of(*map(VALUES.get, fields[name])) for name in fields})


@given(st.one_of(*map(records_of, OPS.values())))
def test_every_record_survives_its_line(record):
    line = encode(record)
    assert line.splitlines(keepends=True) == [line]
    assert decode(line.decode()) == record


@pytest.mark.parametrize("value", [float("nan"), float("inf"), object()])
def test_what_json_cannot_carry_is_not_encoded(value):
    with pytest.raises(InputError):
        encode(Tell(AB, confidence=value))


@given(st.text(), st.sampled_from([".", ". %1%", ". // note"]))
def test_any_text_can_be_an_atom(text, ending):
    statement = f"<{quote(text)} --> b>"
    assert canonical(decode(statement + ending).statement) == statement


@given(st.text("<>(){}[]\"'\\/.?!@%;:$*-, ab01²\n", max_size=25))
def test_any_line_is_a_record_or_a_refusal(line):
    try:
        record = decode(line)
    except InputError as error:
        record = error
    assert record is None or isinstance(record, (InputError, *OPS.values()))
