"""What the page asks about: its table, and what is chosen on it."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from typing import TypeVar

from goodfit.errors import GoodfitError

Field = TypeVar("Field")
CellTexts = tuple[str, ...]


class BadRequest(GoodfitError):
    """One that the page itself would never send."""


@dataclass(frozen=True)
class Question:
    """`curve` is a curve's name, "best", or "formula" for the text in `formula`.

    `response` and `predictors` are positions among `names`. `span` is the range of x on show,
    `own_line` is x₁, y₁, x₂, y₂, and `topic` names a panel or a download. `inputs` are the
    values to predict at, and `target` is a response whose x is wanted. The fields from `log_fit`
    to `exclude` are the keywords of `gf.fit`, in which a weight that is a number is a column's
    position. `formula_curve` is a curve that is fitted to the formula's two sides. `reading` is
    what the server last said to hold, as JSON, and `options` are the fields of "Read it another
    way". With `follows_formula`, the columns are those that `formula` names.
    """

    names: CellTexts
    rows: tuple[CellTexts, ...]
    reading: str
    options: tuple[tuple[str, str], ...]
    response: int
    predictors: tuple[int, ...]
    curve: str
    log_fit: bool
    method: str
    errors: str
    family: str
    calculator: bool
    weights: int | str
    sigma: int | str
    where: str
    exclude: tuple[int, ...]
    logx: bool
    logy: bool
    formula_curve: str
    formula: str
    follows_formula: bool
    span: tuple[float, ...]
    own_line: tuple[float, ...]
    topic: str
    inputs: dict[str, str]
    target: str


def question_of(body: bytes) -> Question:
    try:
        given = _expect(dict, json.loads(body, parse_int=float))
        if b"\\ud" in body:  # JSON can spell half a surrogate pair, which nothing can print
            given = json.loads(json.dumps(given, ensure_ascii=False).encode(errors="replace"))
        names = _expect_list(str, given["names"])
        rows = tuple(_expect_list(str, row) for row in _expect(list, given["rows"]))
        positions = range(len(names))
        if any(len(row) != len(names) for row in rows):
            raise ValueError("the rows differ in length")
        if not (predictors := _expect(list, given.get("predictors", [0]))):
            raise ValueError("there is no predictor")
        excluded = sorted(set(_expect_list(float, given.get("exclude", []))))
        return Question(
            names,
            rows,
            json.dumps(given.get("reading", {})),
            tuple(_texts(given.get("options", {})).items()),
            positions.index(given.get("response", len(names) - 1)),
            tuple(map(positions.index, predictors)),
            _expect(str, given.get("curve", "linear")),
            _expect(bool, given.get("log_fit", False)),
            _expect(str, given.get("method", "")),
            _expect(str, given.get("errors", "")),
            _expect(str, given.get("family", "")),
            _expect(bool, given.get("calculator", False)),
            _column_or_text(given.get("weights", ""), positions),
            _column_or_text(given.get("sigma", ""), positions),
            _expect(str, given.get("where", "")),
            tuple(range(len(rows)).index(int(at)) + 1 for at in excluded),
            _expect(bool, given.get("logx", False)),
            _expect(bool, given.get("logy", False)),
            _expect(str, given.get("formula_curve", "")),
            _expect(str, given.get("formula", "")),
            _expect(bool, given.get("follows_formula", False)),
            _numbers(given.get("span"), 2),
            _numbers(given.get("own_line"), 4),
            _expect(str, given.get("topic", "")),
            _texts(given.get("inputs", {})),
            _expect(str, given.get("target", "")),
        )
    except (ValueError, KeyError, OverflowError, RecursionError) as error:
        raise BadRequest(f"The request cannot be read ({error}). Reload the page.") from None


def _expect(kind: type[Field], value: object) -> Field:
    if not isinstance(value, kind):
        raise ValueError(f"{type(value).__name__} in place of {kind.__name__}")
    return value


def _expect_list(kind: type[Field], values: object) -> tuple[Field, ...]:
    items = _expect(list, values)
    if not set(map(type, items)) <= {kind}:
        raise ValueError(f"a list holds something other than {kind.__name__}")
    return tuple(items)


def _column_or_text(value: object, positions: range) -> int | str:
    return value if isinstance(value, str) else positions.index(int(_expect(float, value)))


def _texts(fields: object) -> dict[str, str]:
    texts = _expect(dict, fields)
    _expect_list(str, list(texts.values()))
    return texts


def _numbers(values: object, count: int) -> tuple[float, ...]:
    if values is None:
        return ()
    numbers = _expect_list(float, values)
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        raise ValueError(f"{count} finite numbers are needed")
    return numbers
