# Records what R gives for splines, cut and the row-wise functions, so that the tests need no R.
#
#   cd tests/reference && LC_ALL=C.UTF-8 Rscript record_bases.R
#
# Needs jsonlite. It makes its own data, and writes bases.json.

suppressMessages({ library(splines); library(jsonlite) })
set.seed(20240911)

n <- 80
d <- data.frame(
  x = round(runif(n, 1, 10), 2),
  z = round(rnorm(n, 0, 2), 2),
  k = sample(rep(1:8, 10)),
  g = sample(rep(c("a", "b", "c"), length.out = n)),
  w = round(runif(n, 0.5, 3), 1)
)
d$y <- with(d, round(5 * sin(x) + x * (g == "b") + z^2 / 3 + rnorm(n), 4))
d$year <- 2000 + d$x
d$x_gaps <- replace(d$x, c(3, 17), NA)
d$y_gaps <- replace(d$y, c(which.max(d$x), 8), NA)
inside <- d[c(1, 2, 14, 25, 34), ]
beyond <- transform(inside, x = c(-2, 0.5, 5, 10.5, 14), z = c(-9, 0, 1, 2, 8))
beyond <- transform(beyond, year = 2000 + x, x_gaps = x)
erf <- function(x) 2 * pnorm(x * sqrt(2)) - 1
pow <- function(x, y) x^y

record <- function(formula, new = beyond, weights = NULL, where = NULL) {
  call <- quote(lm(as.formula(formula), d))
  if (!is.null(weights)) call$weights <- str2lang(weights)
  if (!is.null(where)) call$subset <- str2lang(where)
  fit <- suppressWarnings(eval(call))
  predicted <- suppressWarnings(predict(fit, new, interval = "confidence"))
  list(
    formula = unbox(formula), weights = unbox(weights), where = unbox(where),
    names = names(coef(fit)), estimates = unname(coef(fit)),
    errors = unname(sqrt(diag(vcov(fit)))), sigma = unbox(sigma(fit)),
    new = as.list(new), predicted = unname(predicted[, "fit"]), low = unname(predicted[, "lwr"])
  )
}

splines <- c(
  "y ~ ns(x)", "y ~ ns(x, 2)", "y ~ ns(x, df = 6)", "y ~ ns(x, knots = c(7, 3))",
  "y ~ ns(x, 4, Boundary.knots = c(2, 9))", "y ~ ns(x, knots = 5, Boundary.knots = c(0, 12))",
  "y ~ 0 + ns(x, 4, intercept = TRUE)", "y ~ ns(year, 5)", "y ~ ns(k, 3)", "y ~ ns(z, 3) + g",
  "y_gaps ~ ns(x_gaps, 4)", "y ~ ns(x, 3) * g", "y ~ g + ns(x, 3):g", "y ~ ns(x, 3) * z",
  "y ~ ns(x, 3) * ns(z, 2)", "y ~ ns(x^2, 3) + offset(z)", "y ~ ns(x, knots = c(4, 4, 7))",
  "y ~ bs(x)", "y ~ bs(x, 7)", "y ~ bs(x, df = 5, degree = 2)", "y ~ bs(x, degree = 5)",
  "y ~ bs(x, knots = seq(2, 8, 2), degree = 1)", "y ~ bs(x, knots = c(4, 4, 7))",
  "y ~ bs(x, 5, Boundary.knots = c(2, 9))", "y ~ 0 + bs(x, 6, intercept = TRUE)",
  "y ~ bs(x, 4) * g + poly(z, 2)", "y ~ bs(year, 6)"
)
functions <- c(
  "y ~ cut(x, c(0, 3, 6.5, 10))", "y ~ cut(x, c(-Inf, 2.5, 7, Inf)) * z",
  "y ~ cut(k, c(1, 3, 8), include.lowest = TRUE)", "y ~ cut(k, c(1, 3, 9), right = FALSE)",
  "y ~ cut(k, c(1, 3, 8), right = FALSE, include.lowest = TRUE)",
  "y ~ cut(year, c(2000, 2004, 2011))", "y ~ cut(year, seq(2000, 2012, 4), dig.lab = 5)",
  'y ~ cut(x, c(0, 4, 7, 10), labels = c("low", "mid", "high"))',
  'y ~ relevel(cut(x, c(0, 4, 7, 10)), ref = "(4,7]")',
  "y ~ ifelse(z > 0, x, -1)", 'y ~ ifelse(g == "a", "first", g)', "y ~ ifelse(z > 0, log(z), 0)",
  "y ~ x + pmax(x - 5, 0) + pmin(x, z, 1)", "y ~ sign(z) + erf(z) + gamma(w) + pow(x, 1.5)"
)
cases <- c(
  lapply(splines, record), lapply(splines[c(3, 12, 19, 26)], record, weights = "w"),
  list(record("y ~ ns(x, 4)", where = "x > 3"), record("y ~ cut(x, 4) + z", new = d)),
  lapply(functions, record, new = inside), list(record(functions[2], weights = "w"))
)
write_json(list(data = as.list(d), cases = cases), "bases.json", digits = 12, na = "null", null = "null")
