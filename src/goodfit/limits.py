"""Sizes past which goodfit refuses, rather than exhaust the machine. See docs/limits.md."""

FORMULA_CHARACTERS = 100_000
FORMULA_NESTING = 100
TERMS = 5_000
DESIGN_COLUMNS = 5_000
POLYNOMIAL_DEGREE = 20
