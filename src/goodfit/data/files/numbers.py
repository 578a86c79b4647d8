"""The ways in which people write a number, or the lack of one."""

from __future__ import annotations

import re
from typing import NamedTuple

# Not NFKC, which would turn 10² into 102.
_LOOKALIKES = str.maketrans(
    dict.fromkeys("\u2212\u2010\u2011\u2012\u2013\uff0d", "-")
    | dict.fromkeys("\u00a0\u2007\u2009\u202f", " ")
    | dict(zip("０１２３４５６７８９．，＋％’", "0123456789.,+%'", strict=True))
)
_LONGEST = 400
_MARKS = re.compile(
    r"|n/?a|n\.a\.?|n/?d|n\.d\.|nan|nat|<na>|null|none|nil|missing|\\n|\?+|\.+|[-–—−]+|\*+"
    r"|#n/a|#nv|#(div/0|value|num|ref|null)!|#name\?",
    re.IGNORECASE,
)
# The last four are what £ decodes to where a table has too few letters to tell its code page.
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₽₩₺₪₫฿₴₦ŁЈฃ｣]|USD|EUR|GBP|CHF|JPY)"
_LEADING_UNIT = f"{_CURRENCY}|%"
PLAIN_NUMBER = re.compile(
    r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?)", re.I | re.ASCII
)
_FORMATTED = re.compile(
    rf"(?P<sign>[+-])? ?(?P<before>{_LEADING_UNIT})? ?(?P<inner_sign>[+-])?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,']| (?=[0-9]))*)(?:[eEdD](?P<exponent>[+-]?[0-9]+))?"
    rf" ?(?P<after>{_CURRENCY}|[%‰]|(?:[^\W\d_]|[°℃])(?:[^\W\d_]|[/°·]){{0,11}})?(?P<last_sign>-)?"
)
# An accountant's negative is ($4) or $(4), and a spreadsheet's Accounting format writes 0 as $ -.
_BRACKETED = re.compile(rf"({_CURRENCY})? ?\((.+)\) ?({_CURRENCY})?")
_DASH_FOR_ZERO = re.compile(rf"({_CURRENCY}) *-|- *({_CURRENCY})")
_FLAG = re.compile(r"(?<=[0-9%]) ?[*#†‡]{1,3}$")
_SYMBOL = re.compile(rf"{_CURRENCY}|[%‰]")


def _digits_pattern(decimal: str, group: str) -> re.Pattern[str]:
    western = rf"[1-9]\d{{0,2}}(?P<gap>[{group} '])\d{{3}}(?:(?P=gap)\d{{3}})*"
    indian = rf"[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    return re.compile(rf"(?:\d*|{western}|{indian})(?:[{decimal}]\d*)?")


_DIGITS = {".": _digits_pattern(".", ","), ",": _digits_pattern(",", ".")}
_GROUPING = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
_POINT_OR_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")


class ParsedNumber(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma; None if it cannot be."""

    with_point: float | None
    with_comma: float | None
    unit: str = ""
    is_flagged: bool = False  # as an estimate is, by a star after it

    def read(self, decimal: str) -> float | None:
        return self.with_point if decimal == "." else self.with_comma

    @property
    def proves(self) -> str | None:
        """The decimal mark, if only one makes sense."""
        return "." if self.with_comma is None else "," if self.with_point is None else None

    @property
    def doubtful_mark(self) -> str | None:
        """The mark in 1,234 or 1.234, which may stand for decimals or for thousands."""
        point, comma = self.with_point, self.with_comma
        if point is None or comma is None or point == comma:
            return None
        return "." if abs(point) < abs(comma) else ","


def disambiguate_point(stored: str) -> str:
    """A number that a file stores as one, spelt so that its point cannot pass for thousands."""
    return stored + "0" if _POINT_OR_THOUSANDS.fullmatch(stored) else stored


def is_missing_mark(text: str) -> bool:
    return _MARKS.fullmatch(text) is not None


def is_symbol(unit: str) -> bool:
    """A currency or percent sign, which unlike a letter cannot be a slip of the finger."""
    return _SYMBOL.fullmatch(unit) is not None


def may_lead(unit: str) -> bool:
    """Whether the unit may stand before its number."""
    return re.fullmatch(_LEADING_UNIT, unit) is not None


def parse_number(text: str) -> ParsedNumber | None:
    if len(text) > _LONGEST:
        return None
    if PLAIN_NUMBER.fullmatch(text):
        value = float(text)
        if "." not in text:
            return ParsedNumber(value, value)
        grouped = _POINT_OR_THOUSANDS.fullmatch(text)
        return ParsedNumber(value, float(text.replace(".", "")) if grouped else None)

    if flag := _FLAG.search(text):
        number = parse_number(text[: flag.start()])
        return number and number._replace(is_flagged=True)
    text = text.translate(_LOOKALIKES)
    if zero := _DASH_FOR_ZERO.fullmatch(text):
        return ParsedNumber(0.0, 0.0, zero[1] or zero[2])
    bracketed = _BRACKETED.fullmatch(text)
    match = _FORMATTED.fullmatch("".join(bracketed.groups("")).strip() if bracketed else text)
    if match is None or (match["before"] and match["after"]):
        return None
    signs = match.group("sign", "inner_sign", "last_sign")
    sign = "-" * bool(bracketed) + "".join(filter(None, signs))
    if len(sign) > 1:
        return None
    digits, exponent = match["digits"], match["exponent"] or "0"
    point, comma = (
        float(f"{sign}{digits.translate(_GROUPING[mark])}e{exponent}")
        if _DIGITS[mark].fullmatch(digits)
        else None
        for mark in ".,"
    )
    if match["exponent"]:  # nobody groups the thousands of a mantissa
        point, comma = (None if "," in digits else point), (None if "." in digits else comma)
    if point is None and comma is None:
        return None
    return ParsedNumber(point, comma, match["before"] or match["after"] or "")
