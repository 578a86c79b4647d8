"""The usual spellings of dates and times."""

from __future__ import annotations

import re
from datetime import date
from typing import NamedTuple

DAY = 86_400
_EPOCH = date(1970, 1, 1).toordinal()
FIRST_YEAR = 1969  # of the hundred that a two-digit year lies in, as POSIX has it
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
_DURATION = re.compile(r"([+-]?)(\d{1,7}):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?", _FLAGS)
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


class ParsedTime(NamedTuple):
    """`days` since 1970 under each order of day, month and year that makes sense.

    Its one key is "" if the spelling leaves no doubt, and `mark` stands between the parts. A time
    alone has no days. With two parts, its `seconds` take them for hours and minutes, and the
    spelling `proves` "h:mm" by an AM or PM, or "m:ss" by a fraction.
    """

    days: dict[str, int]
    seconds: float | None = None
    mark: str = ""
    short_year: bool = False
    is_month: bool = False
    has_two_parts: bool = False
    proves: str | None = None
    has_offset: bool = False  # from UTC


def days_since_epoch(day: date) -> int:
    return day.toordinal() - _EPOCH


def parse_time(text: str, first_year: int = FIRST_YEAR) -> ParsedTime | None:
    if len(text) > _LONGEST:
        return None
    seconds, has_offset = None, False
    if ":" in text:
        if duration := _DURATION.fullmatch(text):
            return _duration(*duration.groups(""))
        clock = _CLOCK.search(text)
        if clock is None or int(clock[1]) > 24:
            return None
        text, seconds = text[: clock.start()], _seconds(clock)
        has_offset = bool(clock[5]) or clock[0].upper().endswith(("Z", "UTC", "GMT"))
        if not text:
            return ParsedTime({}, seconds, proves="h:mm")
    moment = _date_in(_WEEKDAY.sub("", text), first_year)
    return (
        moment._replace(seconds=seconds, has_offset=has_offset) if moment and moment.days else None
    )


def _duration(sign: str, first: str, second: str, third: str, fraction: str) -> ParsedTime:
    last = float((third or second) + fraction.replace(",", "."))
    seconds = int(first) * 3600 + (int(second) * 60 + last if third else last * 60)
    proves = "m:ss" if fraction and not third else None
    return ParsedTime(
        {}, -seconds if sign == "-" else seconds, has_two_parts=not third, proves=proves
    )


def _seconds(clock: re.Match[str]) -> float:
    hour, minute, second, half, sign, zone_hours, zone_minutes = clock.groups("")
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    ahead = int(sign + "1") * (int(zone_hours or 0) * 3600 + int(zone_minutes or 0) * 60)
    return hours * 3600 + int(minute) * 60 + float(second.replace(",", ".") or 0) - ahead


def _date_in(text: str, first_year: int) -> ParsedTime | None:
    if match := _YEAR_FIRST.fullmatch(text):
        return ParsedTime(_possible({"": (match[1], match[3], match[4])}, first_year))
    if match := _YEAR_LAST.fullmatch(text):
        first, mark, second, last = match.groups()
        orders = {"dmy": (last, second, first), "mdy": (last, first, second)}
        if len(first) == len(last):
            orders["ymd"] = (first, second, last)
        return ParsedTime(_possible(orders, first_year), None, mark, len(last) == 2)
    for pattern in _NAMED:
        if match := pattern.fullmatch(text):
            month = str(_MONTHS.get(match["m"].lower(), match["m"]))
            year, day = match["y"], match.groupdict().get("d")
            days = _possible({"": (year, month, day or "1")}, first_year)
            return ParsedTime(days, short_year=len(year) == 2, is_month=not day)
    return None


def _possible(orders: dict[str, tuple[str, str, str]], first_year: int) -> dict[str, int]:
    days = {}
    for order, (year, month, day) in orders.items():
        full_year = int(year) if len(year) == 4 else first_year + (int(year) - first_year) % 100
        try:
            days[order] = days_since_epoch(date(full_year, int(month), int(day)))
        except ValueError:
            continue
    return days
