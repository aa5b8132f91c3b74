import csv
import gzip
import io
import json
from datetime import UTC, datetime
from itertools import chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamnars.errors import InputError, StreamnarsError
from streamnars.records import Tell
from streamnars.replay import Reading, log, open_logs
from streamnars.replay.items import decoded
from streamnars.replay.tables.layout import Layout
from streamnars.replay.tables.template import Sentence
from streamnars.terms.parser import parse
from streamnars.terms.spelling import quote
from streamnars.terms.table import TermTable

TEMPLATE = "<${host} --> [${alert}]>"
OPTIONS = {"time": "time", "context": "host", "source": "by"}
CLEAN = """\
time,host,alert,by
2026-03-02 10:00:05,web1,disk full,Zürich
2026-03-14 23:30:00,db-2,"crash, ""hard""\",
"""
FIRST_S = datetime(2026, 3, 2, 10, 0, 5, tzinfo=UTC).timestamp()
SECOND_S = datetime(2026, 3, 14, 23, 30, tzinfo=UTC).timestamp()
TOLD = [
    Tell('<web1 --> ["disk full"]>', source="Zürich", event=True, context="web1", time=FIRST_S),
    Tell(r'<db-2 --> ["crash, \"hard\""]>', event=True, context="db-2", time=SECOND_S),
]


def saved(delimiter=",", change=lambda row: row, **dialect):
    text = io.StringIO()
    rows = map(change, csv.reader(CLEAN.splitlines()))
    csv.writer(text, delimiter=delimiter, **dialect).writerows(rows)
    return text.getvalue()


def dated(first, second):
    return CLEAN.replace("2026-03-02 10:00:05", first).replace("2026-03-14 23:30:00", second)


def objects(shape=lambda row: row):
    return "".join(json.dumps(shape(row)) + "\n" for row in csv.DictReader(CLEAN.splitlines()))


@pytest.fixture
def read(tmp_path):
    """Each item as a record, or as "line: message"."""

    def read(content, templates=(TEMPLATE,), encoding="utf-8", sort=False, **options):
        path = tmp_path / "log"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        layout = Layout(templates, **OPTIONS | options) if templates else None
        with open_logs([str(path)], Reading(layout, encoding, sort)) as (opened,):
            items = [(n, decoded(item)) for n, item in chain.from_iterable(opened.batches())]
        return [f"{n}: {x.message}" if isinstance(x, InputError) else x for n, x in items if x]

    return read


SAVED = {
    "clean": CLEAN,
    "bom and crlf": saved().encode("utf-8-sig"),
    "utf-16": saved("\t").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "gzip of utf-16": gzip.compress(CLEAN.encode("utf-16")),
    "cr, and none at the end": CLEAN.rstrip().replace("\n", "\r"),
    "semicolons": "sep=;\n" + saved(";"),
    "bars": saved("|"),
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "titles": 'Alerts of March.\nExported,"today\n\n,,\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n \n,,,\n") + ",,,,,,\n",
    "spaced": CLEAN.replace(",", ", ", 8),
    "other names": CLEAN.replace("time,host,alert", " Time ,HOST,a_lert"),
    "other columns": saved(change=lambda row: ["x", *reversed(row), ""]),
    "header twice": CLEAN.replace("Zürich\n", "Zürich\n\ufefftime,host,alert,by\n"),
    "day first": dated("02/03/2026 10:00:05", "14/03/2026 23:30"),
    "month first": dated("3/2/2026 10:00:05 AM", "3/14/2026 11:30 PM"),
    "epoch milliseconds": dated(f"{FIRST_S:.0f}000", f"{SECOND_S:.0f}000"),
    "json": objects(),
    "json with its own op": objects(lambda row: row | {"op": "insert", "by": row["by"] or None}),
}


@pytest.mark.parametrize("chunk_bytes", [7, 32_768])
@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_a_table_gives_the_same_reports(read, monkeypatch, form, chunk_bytes):
    monkeypatch.setattr(log, "_CHUNK_BYTES", chunk_bytes)
    assert read(SAVED[form]) == TOLD


def test_an_encoding_without_a_mark_is_named(read):
    legacy = CLEAN.encode("cp1252")
    refused, second = read(legacy)
    assert refused.startswith("2: not UTF-8")
    assert "--encoding" in refused
    assert second == TOLD[1]
    assert (
        read(legacy, encoding="cp1252") == read(CLEAN.encode("utf-16"), encoding="cp1252") == TOLD
    )


def test_utf16_that_is_cut_short_keeps_its_whole_rows(read):
    first, error = read(CLEAN.encode("utf-16")[:-5])
    assert (first, error) == (TOLD[0], "3: the text is damaged or cut short; the log ends here")


def test_date_and_time_may_be_two_columns(read):
    two = CLEAN.replace("time,", "day,clock,").replace("2 10", "2,10").replace("4 23", "4,23")
    assert read(two, time="${day} ${clock}") == TOLD
    with pytest.raises(StreamnarsError, match=r"log:2: .*lacks a year.*--time '\$\{Date\}"):
        read(two, time="clock")


def test_paths_reach_into_json(read):
    def nested(row):
        return {"@t": row["time"], "k8s.host": {"name": row["host"]}, "tags": [0, row["alert"]]}

    template, host = "<${k8s.host.name} --> [${tags.1}]>", "k8s.host.name"
    told = read(objects(nested), [template], time="@t", context=host, source=None)
    assert [(t.statement, t.context, t.time) for t in told] == [
        (t.statement, t.context, t.time) for t in TOLD
    ]
    with pytest.raises(StreamnarsError, match=r"several values; name one, such as tags\.0"):
        read(objects(nested), ["${tags}"], time=None, context=None)


def test_json_values_keep_their_spelling(read):
    line = '{"a": 1.10, "b": true, "c": 12345678901234567890}\n'
    (told,) = read(line, ["<(*,${a},${b}) --> ${c}>"], time=None, context=None)
    assert told.statement == "<(*,1.10,true) --> 12345678901234567890>"


def test_facts_with_several_templates_a_truth_and_ids(read):
    table = "id,kind,colour\n1,bird,red\n2,,blue\n"
    templates = ["<{n${id}} --> ${kind}>", "<{n${id}} --> [${colour}]>. %1;0.5%"]
    options = {"time": None, "context": None, "source": None, "evidence": "id", "facts": True}
    both = [Tell("<{n1} --> bird>", evidence="1"), Tell("<{n1} --> [red]>", 1, 0.5, evidence="1")]
    *taken, refused = read(table, templates, **options)
    assert taken == both
    assert refused.startswith("3: there is no value for 'kind'")
    blue = Tell("<{n2} --> [blue]>", 1, 0.5, evidence="2")
    assert read(table, templates, skip_empty=True, **options) == [*both, blue]


@pytest.mark.parametrize("chunk_bytes", [7, 32_768])
def test_a_bad_row_costs_only_itself(read, monkeypatch, chunk_bytes):
    monkeypatch.setattr(log, "_CHUNK_BYTES", chunk_bytes)
    header, first, second = CLEAN.splitlines()
    at = "2026-03-02 10:00:05"
    bad = [f"{at},h,a,b,c", f"{at},h", "soon,h,a,b", ",h,a,b", f"{at},,a,b", f'{at},h,"open,b']
    two_lines = f'{at},h,"one\ntwo",'
    *errors, a, b, joined, unclosed = read(
        "\n".join([header, *bad, first, second, two_lines, bad[5]])
    )
    assert [a, b] == TOLD
    assert joined.statement == r'<h --> ["one\u{a}two"]>'
    causes = ["this row 5; quote", "this row 2", "not a time", "--time needs", "'host'", "a quote"]
    for line, (error, cause) in enumerate(zip(errors, causes, strict=True), 2):
        assert error.startswith(f"{line}: ")
        assert cause in error
    assert unclosed.startswith("12: a cell starts with a quote")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("host", "hostname"), "no column 'host'; did you mean 'hostname'"),
        (CLEAN.replace("by", "by,host"), "2 columns are named 'host'"),
        (CLEAN.partition("\n")[2], "no column 'host'"),
        (dated("02/03/2026", "04/03/2026"), "log:2: the order .*--time-format dmy"),
        (dated("02/03/26", "14/03/26"), "log:2: the order .*--time-format dmy"),
        (dated("46083.5", "46095.5"), "log:2: the unit .*excel"),
        (objects(lambda row: {"h": {"n": 1}}), "no value for 'host'.*first row has: h.n"),
        (json.dumps([{"host": 1}], indent=1), "JSON array"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00\xa4\x9b", "no header was found: not UTF-8"),
    ],
)
def test_a_fault_of_the_whole_table_stops_it_before_any_row(tmp_path, content, message):
    (tmp_path / "log").write_bytes(content if isinstance(content, bytes) else content.encode())
    opening = open_logs([str(tmp_path / "log")], Reading(Layout([TEMPLATE], **OPTIONS)))
    with pytest.raises(StreamnarsError, match=message):
        opening.__enter__()


def test_the_order_of_dates_is_settled_however_far_down(read):
    table = "time,host,alert,by\n" + "02/03/2026 10:00:05,h,a,\n" * 5_000 + "14/03/2026,h,a,\n"
    assert {told.time for told in read(table)[:-1]} == {FIRST_S}


@pytest.mark.parametrize("form", ["clean", "semicolons", "titles", "utf-16", "json"])
def test_a_table_without_a_template_is_told_what_to_add(read, form):
    with pytest.raises(StreamnarsError) as error:
        read(SAVED[form], templates=None)
    assert "the columns time, host, alert, by" in str(error.value)
    assert f"--template '{TEMPLATE}' --context host --time time" in str(error.value)


@pytest.mark.parametrize("first", ["<(*,a,b) --> c>.", "a.", '{"op":"tell","statement":"a"}', "7"])
def test_logs_of_records_stay_so_beside_a_table(read, first):
    assert read(f"// a, b\n{first}\n") == [decoded(first)]


def test_sorting_is_stable_and_leaves_a_closing_question_last(read):
    times = [5, 1, 5, 3]
    lines = [json.dumps({"op": "stats", "id": n, "time": t}) for n, t in enumerate(times)]
    log = "\n".join(["*stats", *lines, '{"op": "stats", "id": "last"}', "<oops"])
    *records, error = read(log, templates=None, sort=True)
    assert [record.id for record in records] == [None, 1, 3, 0, 2, "last"]
    assert error.startswith("7: ")


def test_whole_numbers_saved_with_a_point_are_noted(read, capsys):
    assert read(CLEAN.replace("web1", "12.0"))[0].context == "12.0"
    assert capsys.readouterr().err.endswith("host is 12.0, which is not the same atom as 12\n")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(st.sampled_from("<>-=/\\\"$?#^+_{}[](),.%' \n*a1é") | st.characters(), min_size=1))
def test_a_cell_is_always_one_atom(cell):
    sentence = Sentence(r'<(*,${a},x-${a}.y,"\"${a} z")-->[${a}]>')
    product, trait = parse(TermTable(), sentence.fill({"a": cell})).parts
    names = [cell, f"x-{cell}.y", f'"{cell} z', cell]
    assert [part.text for part in product.parts + trait.parts] == list(map(quote, names))


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("< --> []>", "single quotes"),
        ("<${host} -> ${alert}>", "column 10: expected a copula"),
        ("<${host} --> ${alert}>?", "column 23"),
    ],
)
def test_a_wrong_template_is_refused_at_its_column(template, message):
    with pytest.raises(StreamnarsError, match=message):
        Sentence(template)
