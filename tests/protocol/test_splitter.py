import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamnars.limits import LINE_BYTES
from streamnars.protocol.splitter import Splitter

TOO_LONG = f"the line is longer than {LINE_BYTES} bytes"


def split(*chunks):
    splitter = Splitter()
    lines = [line for chunk in chunks for line in splitter.feed(chunk)] + splitter.close()
    assert [number for number, _ in lines] == list(range(1, len(lines) + 1))
    return [str(text) for _, text in lines]


def in_pieces(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("size", [1, 2, 100])
def test_marks_and_endings_are_removed(ending, size):
    lines = ["猫", "", "a\u2028b\x0c", "last"]
    assert split(*in_pieces(ending.join(lines).encode("utf-8-sig"), size)) == lines


@given(st.lists(st.lists(st.sampled_from([b"a", b"\r", b"\n", b"\xc3", b"\xa9"])).map(b"".join)))
def test_chunks_do_not_matter(chunks):
    assert split(*chunks) == split(b"".join(chunks))


def test_a_line_that_is_not_utf8_fails_alone():
    assert split(b"a\n\xc3\xa9caf\xe9\nb\n") == [
        "a",
        "column 5: not UTF-8 text; save it as UTF-8",
        "b",
    ]


@pytest.mark.parametrize("size", [1000, LINE_BYTES, 10 * LINE_BYTES])
def test_the_limit_is_exact(size):
    full = b"x" * LINE_BYTES
    data = full + b"\r\n" + full + b"x\r\nnext\n" + full * 3
    assert split(*in_pieces(data, size)) == [full.decode(), TOO_LONG, "next", TOO_LONG]


def test_an_endless_line_is_reported_at_once_and_not_kept():
    splitter, chunk = Splitter(), b"x" * 40_000
    assert splitter.feed(chunk) == []
    assert str(splitter.feed(chunk)[0][1]) == TOO_LONG
    tracemalloc.start()
    later = [line for _ in range(500) for line in splitter.feed(chunk)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert later == []
    assert peak < 4 * LINE_BYTES
    assert splitter.feed(b"x\nnext\n") == [(2, "next")]
