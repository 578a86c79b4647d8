# Records R's answers for curves. Run from this folder: Rscript record_curves.R
library(jsonlite)
library(sandwich)

set.seed(11)
x <- round(sort(runif(24, 0.5, 10)), 2)
noisy <- function(y) round(y + rnorm(length(x), sd = 0.04 * sd(y)), 4)
w <- round(runif(24, 0.5, 3), 2)
growing <- noisy(6 * 1.3^x)
s_shaped <- noisy(90 / (1 + 40 * exp(-0.8 * x)))
cases <- list(
  linear = list(y ~ m * x + b, growing, c(m = 1, b = 1)),
  quadratic = list(y ~ a * x^2 + b * x + c, growing, c(a = 1, b = 1, c = 1)),
  cubic = list(y ~ a * x^3 + b * x^2 + c * x + d, s_shaped, c(a = 1, b = 1, c = 1, d = 1)),
  quartic = list(y ~ a * x^4 + b * x^3 + c * x^2 + d * x + e, s_shaped,
                 c(a = 1, b = 1, c = 1, d = 1, e = 1)),
  exponential = list(y ~ a * b^x, growing, c(a = 6, b = 1.3)),
  power = list(y ~ a * x^b, noisy(40 * x^-0.6), c(a = 40, b = -0.6)),
  logarithmic = list(y ~ a + b * log(x), s_shaped, c(a = 1, b = 1)),
  logistic = list(y ~ c / (1 + a * exp(-b * x)), s_shaped, c(a = 40, b = 0.8, c = 90)),
  logistic_d = list(y ~ c / (1 + a * exp(-b * x)) + d, 100 - s_shaped,
                    c(a = 0.025, b = -0.8, c = 90, d = 10)),
  sinusoidal = list(y ~ a * sin(b * x + c) + d, noisy(3 * sin(1.7 * x - 2) + 7),
                    c(a = 3, b = 1.7, c = -2, d = 7))
)

by_nls <- function(case, weights) {
  y <- case[[2]]
  exact <- deriv(case[[1]], names(case[[3]]), function.arg = c("x", names(case[[3]])))
  call <- as.formula(sprintf("y ~ exact(x, %s)", paste(names(case[[3]]), collapse = ", ")))
  fit <- nls(call, start = case[[3]], weights = weights,
             control = nls.control(tol = 1e-8, warnOnly = TRUE))
  list(estimate = as.list(coef(fit)), std_error = unname(sqrt(diag(vcov(fit)))),
       hc0 = unname(sqrt(diag(sandwich(fit)))), rse = sigma(fit), aic = AIC(fit), bic = BIC(fit))
}
by_case <- function(case) list(y = case[[2]], plain = by_nls(case, rep(1, 24)), weighted = by_nls(case, w))

on_logs <- function(formula) {
  fit <- lm(formula, weights = w)
  new <- data.frame(x = c(2, 12))
  list(estimate = unname(coef(fit)), limits = unname(confint(fit)), r2 = summary(fit)$r.squared,
       leverage = unname(hatvalues(fit)), std_residual = unname(rstandard(fit)),
       cooks_d = unname(cooks.distance(fit)), hc3 = unname(sqrt(diag(vcovHC(fit)))),
       confidence = unname(exp(predict(fit, new, interval = "confidence"))))
}

write_json(
  list(x = x, w = w, curves = lapply(cases, by_case),
       logs = list(exponential = on_logs(log(growing) ~ x), power = on_logs(log(growing) ~ log(x)))),
  "curves.json", digits = 12, auto_unbox = TRUE
)
