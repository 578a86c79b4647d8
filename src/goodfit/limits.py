"""Sizes past which goodfit refuses, rather than exhaust the machine. See docs/index.md."""

FORMULA_CHARACTERS = 100_000
FORMULA_NESTING = 120
TERMS = 5_000
DESIGN_COLUMNS = 5_000
COLUMNS_BEYOND_ROWS = 1_000  # of a model with more coefficients than rows
POLYNOMIAL_DEGREE = 20
SPLINE_DF = 200
PARAMETERS = 100  # of a typed equation
SHARED_TERMS = 20  # r2_shares tries every subset
FOLD_CELLS = 30_000_000  # cross-validation's folds times the square of the coefficients
LINE_BYTES = 4_000_000
TABLE_COLUMNS = 100_000
UNSTREAMED_BYTES = 500_000_000  # a workbook's contents or a JSON document, which are read whole
UNSTREAMED_CELLS = 100_000_000
PAGE_REQUEST_BYTES = 30_000_000
PAGE_CELLS = 1_000_000  # the browser holds the whole table, and sends it with each request
PAGE_COLUMNS = 200
PAGE_SECONDS = 30
EXPLAINED_ROWS = 10_000  # shown in the table of `explain`, whose totals cover any number
