"""The times of one table, however they are spelled, as seconds since the epoch."""

import math
import re
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Final

from dateutil import parser

from streamnars.errors import InputError, StreamnarsError

_PER_SECOND: Final = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_ORDERS: Final = ("dmy", "mdy", "ymd")
FORMATS: Final = (*_PER_SECOND, "excel", *_ORDERS)

# From 1989 to 2103. In no two units do these numbers overlap, nor with a date such as 20240131.
_PLAUSIBLE_S: Final = (6e8, 4.2e9)
# A spreadsheet counts days from 1899, and has been past this since 1927.
_SMALL: Final = 10_000
_EXCEL_EPOCH: Final = datetime(1899, 12, 30)

_NUMBER: Final = re.compile(r"-?[0-9]{1,20}(?:[.,][0-9]+)?")
_ISO: Final = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[-+].+)?)?")
_CLOCK: Final = re.compile(
    r"[-:_T]?(?<![\d+])(\d\d?):([0-5]?\d)(?::([0-5]?\d|60)(?:[.,](\d+)|:(\d{1,3}))?)?(?![\d:])"
)
_NUMERIC_DATE: Final = re.compile(r"(?<![\d/.-])(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
# dateutil reads GMT+3 as POSIX does, three hours west. No log means that.
_BEFORE_OFFSET: Final = re.compile(r"(?:GMT|UTC)(?=[-+]\d)")
_LONGEST: Final = 100
_JITTER_S: Final = 60


class Ambiguous(InputError):
    """A time that can be read in two ways. So can those after it."""


class Unsettled(Ambiguous):
    """A date such as 01/02/2024, which a later one such as 31/01/2024 may settle."""


def check_format(format: str | None) -> None:
    if format is not None and format not in FORMATS and "%" not in format:
        raise StreamnarsError(
            f"--time-format {format!r}: give one of {', '.join(FORMATS)}, "
            "or a pattern such as %Y%m%d%H%M%S"
        )


class Times:
    """What the first telling value shows, the unit or the order of a date, holds for the rest."""

    def __init__(self, format: str | None = None, zone: tzinfo = UTC) -> None:
        self._pattern = format if format and "%" in format else None
        self._unit = format if format in _PER_SECOND or format == "excel" else None
        self._order = format if format in _ORDERS else None
        self._zone = zone
        self._span_s = (-math.inf, math.inf)
        self._needs_order = False
        self._previous_s = -math.inf

    @property
    def undecided(self) -> bool:
        """Whether there were dates such as 01/02/2024, and none yet such as 31/01/2024."""
        return self._needs_order and self._order is None

    def rewind(self) -> None:
        self._previous_s = -math.inf

    def seconds(self, text: str) -> float:
        try:
            if len(text) > _LONGEST:
                raise ValueError
            if self._pattern is not None:
                return self._placed(datetime.strptime(text, self._pattern))
            if _ISO.fullmatch(text):
                return self._placed(datetime.fromisoformat(text))
            if _NUMBER.fullmatch(text):
                return self._from_number(text)
            return self._from_words(text)
        except InputError:
            raise
        except (ValueError, OverflowError, re.error):
            told = self._pattern or self._order
            if told is None:
                advice = "give its pattern with --time-format, such as %d.%m.%Y"
            else:
                advice = f"it was to be read as {told} (--time-format)"
            raise InputError(f"{text[:_LONGEST]!r} is not a time; {advice}") from None

    def _from_number(self, text: str) -> float:
        number = int(text) if text.isdigit() else float(text.replace(",", "."))
        if self._unit is None:
            self._unit = _unit_of(number, text)
            self._span_s = _PLAUSIBLE_S if number > _SMALL else (-_PLAUSIBLE_S[0], _PLAUSIBLE_S[0])
        if self._unit == "excel":
            return self._placed(_EXCEL_EPOCH + timedelta(milliseconds=round(number * 86_400_000)))
        seconds = number / _PER_SECOND[self._unit]
        if not self._span_s[0] <= seconds <= self._span_s[1]:
            raise InputError(
                f"the time {text} is far from the first, or not in {self._unit} as that is; "
                f"--time-format {self._unit} takes it all the same"
            )
        return seconds

    def _from_words(self, text: str) -> float:
        # dateutil is slow, so it gets the hour alone, which the next rows share.
        hour, past = text, timedelta()
        if clock := _CLOCK.search(text):
            hours, minutes, seconds, fraction, milliseconds = clock.groups("0")
            hour = f"{text[: clock.start()]} {hours}:00 {text[clock.end() :]}"
            past = timedelta(
                minutes=int(minutes),
                seconds=float(f"{seconds}.{fraction}"),
                milliseconds=int(milliseconds),
            )
        if date := _NUMERIC_DATE.search(hour):
            hour = f"{self._in_order(date)} {hour[: date.start()]} {hour[date.end() :]}"
        start, zone_name = _parse(hour)
        if start is None:
            raise InputError(
                f"{text!r} lacks a year, a month or a day; join the columns or add the rest, "
                "as in --time '${Date} ${Time}' or --time '2026 ${Time}'"
            )
        return self._placed(start + past, zone_name)

    def _in_order(self, date: re.Match[str]) -> str:
        first, mark, second, third = date.groups()
        if self._order is None:
            if len(third) == 4:
                self._needs_order = True
                if mark == "." or int(first) > 12 >= int(second):
                    self._order = "dmy"
                elif int(second) > 12 >= int(first):
                    self._order = "mdy"
            if self._order is None and (len(third) == 2 or int(first) != int(second)):
                raise (Unsettled if len(third) == 4 else Ambiguous)(
                    f"the order of day, month and year in {date[0]!r} is not clear; "
                    "add --time-format dmy, mdy or ymd"
                )
        part = dict(zip(self._order or "dmy", (first, second, third), strict=True))
        year = "%Y" if len(part["y"]) == 4 else "%y"
        return _iso_date(f"{part['y']} {part['m']} {part['d']}", f"{year} %m %d")

    def _placed(self, moment: datetime, zone_name: str | None = None) -> float:
        if moment.tzinfo is not None:
            return moment.timestamp()
        if self._zone is UTC and zone_name is None:
            return moment.replace(tzinfo=UTC).timestamp()
        readings = [moment.replace(tzinfo=self._zone, fold=fold) for fold in (0, 1)]
        times_s = [each.timestamp() for each in readings if zone_name in (None, each.tzname())]
        if not times_s:
            raise InputError(
                f"the zone {zone_name} is not known; name it with --time-zone, such as Europe/Paris"
            )
        # When clocks go back an hour comes twice. The row before tells which one this is.
        went_back = times_s[0] < self._previous_s - _JITTER_S
        self._previous_s = times_s[-1 if went_back else 0]
        return self._previous_s


def _unit_of(number: float, text: str) -> str:
    for unit, per_second in _PER_SECOND.items():
        if _PLAUSIBLE_S[0] <= number / per_second <= _PLAUSIBLE_S[1]:
            return unit
    if abs(number) < _SMALL:
        return "s"
    raise Ambiguous(
        f"the unit of the time {text} is not clear; add --time-format s, ms, us, ns, "
        "excel (a spreadsheet's days), or a pattern such as %Y%m%d%H%M%S"
    )


@lru_cache(maxsize=1024)
def _iso_date(text: str, pattern: str) -> str:
    return datetime.strptime(text, pattern).date().isoformat()


@lru_cache(maxsize=1024)
def _parse(text: str) -> tuple[datetime | None, str | None]:
    """The time, unless its date is incomplete, and the name of its zone if that has no offset."""
    names: list[str | None] = []

    def offset_of(name: str | None, offset_s: int | None) -> int | None:
        names.append(name if offset_s is None else None)
        return offset_s

    # dateutil fills what is missing from its default, so two defaults show that something is.
    one, other = (
        parser.parse(_BEFORE_OFFSET.sub("", text), default=default, tzinfos=offset_of)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    return one if one == other else None, names[0]
