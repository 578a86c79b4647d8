# Records R's diagnostics for some linear models, so that the tests need no R.
#
#   cd tests/reference && Rscript record_checks.R
#
# Needs car, lmtest and jsonlite. It makes its own data, and writes checks.json.

suppressMessages({ library(car); library(lmtest); library(jsonlite) })
set.seed(31)

n <- 60
d <- data.frame(
  x = round(runif(n, 1, 10), 2),
  u = round(rexp(n) + 0.2, 2),
  k = sample(rep(1:6, 10)),
  g = sample(rep(c("a", "b", "c"), 20)),
  many = sample(rep(LETTERS[1:12], 5)),
  w = round(runif(n, 0.5, 3), 1),
  time = sample(n)
)
d$z <- round(0.4 * d$x + rnorm(n), 2)
d$y <- with(d, round(20 + x + 0.1 * x^2 - z + 2 * (g == "b") + sqrt(k) + rnorm(n, 0, x / 3), 3))
d$y_gaps <- replace(d$y, c(3, 8, 30), NA)

# `squares` are the numeric terms to test for curvature; `repeats` are the columns that repeat.
model <- function(formula, squares = NULL, repeats = NULL, weights = NULL, rows = n) {
  list(formula = formula, squares = squares, repeats = repeats, weights = weights, rows = rows)
}
models <- list(
  model("y ~ x", "x"), model("y ~ x + z + u", c("x", "z", "u")), model("y ~ x + g + z", c("x", "z")),
  model("y ~ x * g + z", "z"), model("y ~ x + many + g", "x"), model("y ~ x + I(x^2) + z", "z"),
  model("y ~ poly(x, 2) + z + g"), model("log(y) ~ log(x) + u", c("log(x)", "u")),
  model("y_gaps ~ x + z", c("x", "z")), model("y ~ 0 + x + z", c("x", "z")),
  model("y ~ k", "k", "k"), model("y ~ k + g", "k", c("k", "g")),
  model("y ~ x + z + g", c("x", "z"), weights = "w"), model("y ~ k", "k", "k", weights = "w"),
  model("y ~ x", "x", rows = 5), model("y ~ x", "x", rows = 9), model("y ~ x + z", "z", rows = 12)
)

record <- function(m) {
  data <- d[seq_len(m$rows), ]
  data$weight <- if (is.null(m$weights)) 1 else data[[m$weights]]
  data <- data[complete.cases(data[all.vars(as.formula(m$formula))]), ]
  refit <- function(text) lm(as.formula(text), data, weights = weight)
  fit <- refit(m$formula)
  against <- function(text) unlist(anova(fit, refit(text))[2, c("F", "Pr(>F)")], use.names = FALSE)
  test <- function(result) unname(c(result$statistic, result$p.value))
  X <- model.matrix(fit)
  y <- model.response(model.frame(fit))
  root <- sqrt(data$weight)
  e <- weighted.residuals(fit)
  has_constant <- "(Intercept)" %in% colnames(X)

  # lmtest reads weights as counts, or not at all, so it is given the rows already weighted.
  scaled_y <- root * y
  scaled_X <- root * X
  scaled <- scaled_y ~ 0 + scaled_X
  # Centring changes no test, and keeps lm from dropping the cube as collinear.
  data$hat <- fitted(fit) - has_constant * mean(fitted(fit))
  powers <- paste(m$formula, "+ I(hat^2) + I(hat^3)")
  m$reset <- if (is.null(m$weights)) test(resettest(as.formula(m$formula), data = data)) else against(powers)
  others <- if (has_constant) X[, -1] else X
  m$breusch_pagan <- test(bptest(scaled, ~ others, data = data))
  m$durbin_watson <- test(dwtest(scaled, alternative = "two.sided", exact = FALSE))
  m$durbin_watson_by_time <- test(dwtest(scaled, order.by = data$time, alternative = "two.sided", exact = FALSE))
  m$shapiro_wilk <- test(shapiro.test(e))
  m$curvature <- sapply(sprintf("I(%s^2)", m$squares), function(term) against(paste(m$formula, "+", term)),
                        simplify = FALSE)
  if (!is.null(m$repeats)) {
    m$lack_of_fit <- against(sprintf("y ~ interaction(%s)", paste(m$repeats, collapse = ", ")))
  }
  outlier <- outlierTest(fit, cutoff = Inf, n.max = 1)
  m$outlier <- unname(c(abs(outlier$rstudent), min(outlier$bonf.p, 1, na.rm = TRUE)))
  row_of <- function(values) as.integer(names(which.max(values)))
  m$outlier_row <- row_of(abs(rstudent(fit)))
  m$cooks_d <- c(max(cooks.distance(fit)), row_of(cooks.distance(fit)))
  m$leverage <- max(hatvalues(fit))
  m$within_two <- sum(abs(e) <= 2 * sigma(fit))
  m$runs <- length(rle(unname(e) > 0)$lengths)
  m$press <- sum((e / (1 - hatvalues(fit)))^2)
  m$predicted_r2 <- 1 - m$press / sum(data$weight * (y - weighted.mean(y, data$weight))^2)
  if (length(labels(terms(fit))) > 1) {
    m$gvif <- as.list(as.matrix(suppressWarnings(suppressMessages(vif(fit))))[, 1])
  }
  m[setdiff(names(m), c("squares", "repeats"))]
}

json <- function(x) toJSON(x, auto_unbox = TRUE, digits = I(13), na = "null", null = "null")
writeLines(paste0(
  '{"made_by": ', json(R.version.string), ',\n"data": ', json(as.list(d)),
  ',\n"models": [\n', paste(sapply(lapply(models, record), json), collapse = ",\n"), "\n]}"
), "checks.json")
