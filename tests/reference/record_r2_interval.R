# Records R's limits for R² with the predictors as observed, from the noncentral F.
#
#   Rscript tests/reference/record_r2_interval.R > tests/reference/r2_interval.json

interval <- function(r2, n, p, level = 0.95) {
  f <- (r2 / p) / ((1 - r2) / (n - p - 1))
  limit <- function(chance) {
    excess <- function(ncp) pf(f, p, n - p - 1, ncp = ncp) - chance
    if (excess(0) <= 0) return(0)
    ncp <- uniroot(excess, c(0, 10 * p * f + 100), tol = 1e-12)$root
    ncp / (ncp + n)
  }
  tail <- (1 - level) / 2
  list(r2 = r2, n = n, p = p, level = level, low = limit(1 - tail), high = limit(tail))
}

example <- summary(lm(y ~ x, list(x = 1:6, y = c(1, 3, 2, 5, 4, 7))))$r.squared
cat(jsonlite::toJSON(list(
  interval(example, 6, 1), interval(0.5, 30, 3), interval(0.05, 50, 4), interval(0.001, 40, 6),
  interval(0.9, 6, 2), interval(0.7586, 343, 12, 0.9), interval(0.95, 100, 1, 0.99),
  interval(0.3, 5000, 5), interval(0.999, 12, 2), interval(0.9, 4000, 3), interval(0.6, 3, 1)
), auto_unbox = TRUE, digits = I(16)), "\n")
