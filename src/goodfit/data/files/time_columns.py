"""Columns of dates, times and durations: the order of day and month, and what 59:30 means."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import date

from goodfit.data.files.converting import UnreadableCell, ValueConverter
from goodfit.data.files.dates import DAY, FIRST_YEAR, ParsedTime, days_since_epoch, parse_time
from goodfit.data.files.options import DATE_ORDERS, reader_option, separated
from goodfit.data.files.table import quote_cell
from goodfit.data.readings import Reading
from goodfit.errors import Note

_ORDER_NAMES = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}
_FIRST_PART = {"dmy": "the day", "mdy": "the month", "ymd": "the year"}
_TIME_NAMES = {"h:mm": "hours:minutes", "m:ss": "minutes:seconds"}
_SHORT_HOURS, _DAYTIME_HOURS = 3, 6


def impossible_orders(moment: ParsedTime) -> set[str]:
    """The orders that one date rules out. Only with dashes may the year lead and be yet to come."""
    if "" in moment.days:
        return set()
    possible = set(moment.days)
    is_future = moment.days.get("ymd", 0) > days_since_epoch(date.today())
    if is_future and moment.mark != "-" and len(possible) > 1:
        possible.remove("ymd")
    return set(DATE_ORDERS) - possible


@dataclass
class DateEvidence:
    ruled_out: set[str] = field(default_factory=set)
    has_dots: bool = False

    def merge(self, other: DateEvidence) -> DateEvidence:
        return DateEvidence(self.ruled_out | other.ruled_out, self.has_dots or other.has_dots)

    @property
    def orders(self) -> list[str]:
        return [order for order in DATE_ORDERS if order not in self.ruled_out]

    def decide(self, given: Reading, fallback: Reading | None) -> Reading:
        orders = self.orders
        if given.order or not (self.ruled_out or self.has_dots or fallback):
            return given
        if len(orders) <= 1:
            return replace(given, order=orders[0] if orders else "dmy")
        if fallback and fallback.order in orders:
            return replace(given, order=fallback.order)
        return replace(given, order="dmy" if self.has_dots and "dmy" in orders else None)


class DateConverter(ValueConverter):
    noun = "dates"

    def __init__(self, name: str, reading: Reading) -> None:
        super().__init__(name, reading)
        self._evidence = DateEvidence()
        self._horizon = days_since_epoch(date(date.today().year + 1, 12, 31))

    def evidence(self) -> DateEvidence:
        return self._evidence

    def parse(self, text: str) -> float | None:
        first_year = self.reading.first_year
        moment = parse_time(text, first_year or FIRST_YEAR)
        if moment is None or not moment.days:
            return None
        if self.reading.needs_offset and not moment.has_offset:
            raise UnreadableCell(
                f"Column '{self.name}' had a time zone when the model was fitted, but has "
                f"{quote_cell(text)}",
                "Give each time its offset from UTC, as in 2024-01-31T12:00+01:00.",
                kind="time_zone",
            )
        self._evidence.ruled_out |= impossible_orders(moment)
        self._evidence.has_dots |= moment.mark == "."
        days = moment.days[""] if "" in moment.days else self._in_order(text, moment)
        if moment.is_month:  # 2008-09 may also be a school year
            self.note(
                "month", f"a date such as {quote_cell(text)} was read as a month's first day."
            )
        if moment.short_year:
            if first_year is None and days > self._horizon:
                raise UnreadableCell(
                    f"Column '{self.name}' has the date {quote_cell(text)}, whose century is "
                    "ambiguous,",
                    Note(
                        "Give the first of the hundred years that its dates lie in, as in ",
                        reader_option("first_year", 1930),
                        ".",
                    ),
                    kind="century",
                )
            first = first_year or FIRST_YEAR
            self.note("century", f"two-digit years were put in {first} to {first + 99}.")
        seconds = moment.seconds or 0.0
        return days + seconds / DAY if self.reading.form == "date" else days * DAY + seconds

    def _in_order(self, text: str, moment: ParsedTime) -> int:
        order = self.reading.order
        if order is None:
            choices = (
                Note(f"for {_FIRST_PART[each]}, ", reader_option("dates", each))
                for each in moment.days
            )
            raise UnreadableCell(
                f"Column '{self.name}' has the date {quote_cell(text)}, whose order is ambiguous,",
                Note("Say what comes first: ", *separated(choices, "; "), "."),
                kind="date_order",
            )
        if order not in moment.days:
            raise UnreadableCell(
                f"Column '{self.name}' is read as {_ORDER_NAMES[order]}, "
                f"but has {quote_cell(text)}",
                Note(
                    "Correct it, or give the order, as in ",
                    reader_option("dates", next(iter(moment.days))),
                    ".",
                ),
                kind="date_order",
            )
        self.note("order", f"dates were read as {_ORDER_NAMES[order]}.")
        return moment.days[order]


@dataclass
class ClockEvidence:
    """The largest first part of the times with two parts, and of those with three. -1 if none."""

    two_parts: int = -1
    three_parts: int = -1
    proven: set[str] = field(default_factory=set)

    def merge(self, other: ClockEvidence) -> ClockEvidence:
        return ClockEvidence(
            max(self.two_parts, other.two_parts),
            max(self.three_parts, other.three_parts),
            self.proven | other.proven,
        )

    def decide(self, given: Reading, fallback: Reading | None) -> Reading:
        if given.times or self.two_parts < 0:
            return given
        if len(self.proven) == 1:
            return replace(given, times=min(self.proven))
        return replace(given, times=(fallback and fallback.times) or self._likely())

    def _likely(self) -> str | None:
        """59:30 beside 1:02:10 is under an hour; 13:30 alone, or beside 9:15:05, a time of day."""
        lead, hours = self.two_parts, self.three_parts
        if 0 <= hours < min(lead, _SHORT_HOURS) or 0 <= hours < 24 < lead:
            return "m:ss"
        return "h:mm" if lead <= 24 and not 0 <= hours < _DAYTIME_HOURS else None


class ClockConverter(ValueConverter):
    noun = "times"

    def __init__(self, name: str, reading: Reading) -> None:
        super().__init__(name, reading)
        self._evidence = ClockEvidence()

    def evidence(self) -> ClockEvidence:
        return self._evidence

    def parse(self, text: str) -> float | None:
        moment, evidence = parse_time(text), self._evidence
        if moment is None or moment.days or moment.seconds is None:
            return None
        lead = int(abs(moment.seconds) // 3600)
        if moment.proves:
            evidence.proven.add(moment.proves)
        if not moment.has_two_parts:
            evidence.three_parts = max(evidence.three_parts, lead)
            self.note("clock", "times were read as seconds from 0:00.")
            return moment.seconds
        evidence.two_parts = max(evidence.two_parts, lead)
        if (times := self.reading.times) is None:
            raise UnreadableCell(
                f"Column '{self.name}' has the time {quote_cell(text)}, which is ambiguous,",
                Note(
                    "For minutes and seconds, use ",
                    reader_option("times", "m:ss"),
                    "; for hours and minutes, ",
                    reader_option("times", "h:mm"),
                    ".",
                ),
                kind="time_parts",
            )
        self.note("times", f"a time such as {quote_cell(text)} was read as {_TIME_NAMES[times]}.")
        self.note("clock", "times were read as seconds from 0:00.")
        return moment.seconds / 60 if times == "m:ss" else moment.seconds
