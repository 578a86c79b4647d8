"""The usual spellings of dates and times."""

from __future__ import annotations

import re
from datetime import date
from typing import NamedTuple

DAY = 86_400
_EPOCH = date(1970, 1, 1).toordinal()
_LONGEST = 60
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:letters]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for letters in (3, 4, None)
}
_FLAGS = re.IGNORECASE | re.ASCII
_CLOCK = re.compile(
    r"(?:^|,? +|T)(\d{1,2}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?([ap]m)?"
    r" ?(?:Z|UTC|GMT|([+-])(\d\d):?(\d\d)?)?$",
    _FLAGS,
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", _FLAGS)
_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)", _FLAGS)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)", _FLAGS)
_NAMED = tuple(
    re.compile(pattern, _FLAGS)
    for pattern in (
        r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<m>[a-z]+)[.,]?[-/ ]?(?P<y>\d{4}|\d\d)",
        r"(?P<m>[a-z]+)\.?[-/ ](?P<d>\d\d?)(?:st|nd|rd|th)?,?[-/ ](?P<y>\d{4}|\d\d)",
        r"(?P<y>\d{4})[-/ ](?P<m>[a-z]+)(?:[-/ ](?P<d>\d\d?))?",
        r"(?P<m>[a-z]+|\d\d?(?=/))\.?[-/ ](?P<y>\d{4})",
        r"(?P<y>\d{4})[-/](?P<m>\d\d)",
    )
)


class Moment(NamedTuple):
    """`days` since 1970 under each order of day, month and year that makes sense.

    Its one key is "" if the spelling leaves no doubt. A time of day alone has no days.
    """

    days: dict[str, int]
    seconds: float | None = None
    dotted: bool = False
    short_year: bool = False
    is_month: bool = False


def moment_in(text: str) -> Moment | None:
    if len(text) > _LONGEST:
        return None
    seconds = None
    if ":" in text:
        clock = _CLOCK.search(text)
        if clock is None:
            return None
        text, seconds = text[: clock.start()], _seconds(clock)
        if not text:
            return Moment({}, seconds)
        if int(clock[1]) > 24:
            return None
    moment = _date_in(_WEEKDAY.sub("", text))
    return moment._replace(seconds=seconds) if moment and moment.days else None


def _seconds(clock: re.Match[str]) -> float:
    hour, minute, second, half, sign, zone_hours, zone_minutes = clock.groups("")
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    ahead = int(sign + "1") * (int(zone_hours or 0) * 3600 + int(zone_minutes or 0) * 60)
    return hours * 3600 + int(minute) * 60 + float(second.replace(",", ".") or 0) - ahead


def _date_in(text: str) -> Moment | None:
    if match := _YEAR_FIRST.fullmatch(text):
        return Moment(_possible({"": (match[1], match[3], match[4])}))
    if match := _YEAR_LAST.fullmatch(text):
        first, mark, second, last = match.groups()
        orders = {"dmy": (last, second, first), "mdy": (last, first, second)}
        if len(first) == len(last):
            orders["ymd"] = (first, second, last)
        return Moment(_possible(orders), None, mark == ".", len(last) == 2)
    for pattern in _NAMED:
        if match := pattern.fullmatch(text):
            month = str(_MONTHS.get(match["m"].lower(), match["m"]))
            year, day = match["y"], match.groupdict().get("d")
            days = _possible({"": (year, month, day or "1")})
            return Moment(days, short_year=len(year) == 2, is_month=not day)
    return None


def _possible(orders: dict[str, tuple[str, str, str]]) -> dict[str, int]:
    days = {}
    for order, (year, month, day) in orders.items():
        century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900  # as POSIX has it
        try:
            days[order] = date(century + int(year), int(month), int(day)).toordinal() - _EPOCH
        except ValueError:
            continue
    return days
