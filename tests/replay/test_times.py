from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from streamnars.errors import InputError
from streamnars.replay.tables.times import Ambiguous, Times

NOON_S = datetime(2026, 3, 14, 12, 5, 9, tzinfo=UTC).timestamp()
PARIS = ZoneInfo("Europe/Paris")


@pytest.mark.parametrize(
    ("text", "format", "past_s"),
    [
        ("2026-03-14T12:05:09Z", None, 0),
        ("2026-03-14 13:05:09+01:00", None, 0),
        ("2026-03-14 12:05:09,250", None, 0.25),
        ("2026-03-14T12:05:09.123456789Z", None, 0.123456),
        ("2026-03-14 12:05:09 UTC", None, 0),
        ("2026-03-14 07:05:09.5 -0500", None, 0.5),
        ("2026-03-14 07:05:09 -05:00", None, 0),
        ("2026/03/14 12:05:09", None, 0),
        ("2026.03.14 12:05:09", None, 0),
        ("20260314T120509Z", None, 0),
        ("20260314-12:5:9:7", None, 0.007),
        ("14.03.2026 12:05:09", None, 0),
        ("14-03-2026 12:05:09", None, 0),
        ("3/14/2026 12:05:09 PM", None, 0),
        ("3/14/2026 12:05:09 AM", None, -12 * 3600),
        ("12:05:09 14/03/2026", None, 0),
        ("14 Mar 2026 12:05", None, -9),
        ("March 14, 2026 1:05:09 pm", None, 3600),
        ("Sat Mar 14 12:05:09 2026", None, 0),
        ("Sat, 14 Mar 2026 12:05:09 GMT", None, 0),
        ("Sat Mar 14 2026 15:05:09 GMT+0300", None, 0),
        ("14/Mar/2026:05:05:09 -0700", None, 0),
        ("2026 Mar 14 12:05:09", None, 0),
        ("14/03/26 12:05:09", "dmy", 0),
        ("03/14/26 12:05:09", "mdy", 0),
        ("26/03/14 12:05:09", "ymd", 0),
        ("20260314120509", "%Y%m%d%H%M%S", 0),
        (f"{NOON_S:.0f}", None, 0),
        (f"{NOON_S:.0f},5", None, 0.5),
        (f"{NOON_S:.0f}250", None, 0.25),
        (f"{NOON_S:.0f}250000", None, 0.25),
        (f"{NOON_S:.0f}250000000", None, 0.25),
        ("46095.5035763889", "excel", 0),
        ("12.5", None, 12.5 - NOON_S),
        ("50000", "ms", 50 - NOON_S),
    ],
)
def test_spellings(text, format, past_s):
    assert Times(format).seconds(text) == pytest.approx(NOON_S + past_s, abs=1e-6, rel=0)


@pytest.mark.parametrize("text", ["01/02/2026", "14/03/26", "20260314", "20260314120509", "46095"])
def test_what_can_be_read_two_ways_names_the_option(text):
    with pytest.raises(Ambiguous, match="--time-format"):
        Times().seconds(text)


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["12:05:09"], "lacks a year"),
        (["Mar 14 12:05:09"], "lacks a year"),
        (["March 2026"], "lacks a year"),
        (["1.77349E+12"], "not a time"),
        (["2026-02-30"], "not a time"),
        (["2026-03-14 12:05:09 CET"], "--time-zone"),
        (["14/03/2026", "03/14/2026"], "to be read as dmy"),
        (["1773489909", "1773489909000"], "not in s"),
        (["1773489909000", "1773489909"], "not in ms"),
    ],
)
def test_nothing_is_made_up(texts, cause):
    times = Times()
    for text in texts[:-1]:
        times.seconds(text)
    with pytest.raises(InputError, match=cause):
        times.seconds(texts[-1])


def test_local_times_run_on_through_the_hour_that_comes_twice():
    times = Times(zone=PARIS)
    clocks = ["01:50", "02:10", "02:50", "02:10", "02:50", "03:10"]
    seconds = [times.seconds(f"2026-10-25 {clock}") for clock in clocks]
    assert [(each - seconds[0]) / 60 for each in seconds] == [0, 20, 60, 80, 120, 140]
    assert Times(zone=PARIS).seconds("2026-03-14 13:05:09 CET") == NOON_S
