# Records what emmeans and car give for marginal means, their pairs, and joint tests.
#
#   Rscript tests/reference/record_means.R > tests/reference/means.json

suppressMessages({library(emmeans); library(car); library(sandwich); library(splines)})
set.seed(15)
n <- 150
d <- data.frame(
  g = sample(c("a", "b", "c", "d"), n, TRUE, 1:4), h = sample(c("u", "v", "w"), n, TRUE, 3:1),
  wide = sample(sprintf("k%02d", 1:12), n, TRUE), dose = sample(c(1, 2, 10), n, TRUE),
  unit = sample(20, n, TRUE), x = round(runif(n, 1, 9), 2), z = round(rnorm(n, 100), 2),
  w = round(runif(n, 0.5, 3), 2), flag = runif(n) < 0.3
)
d$g[1:6] <- "a"; d$h[1:6] <- c("u", "v", "w")
d$x <- d$x + (d$g == "b")
d$y <- round(10 + d$x + 2 * (d$g == "c") + (d$h == "v") + rnorm(n) * d$x / 3, 3)
d$count <- rpois(n, d$w * exp(0.1 * d$x + 0.5 * (d$g == "b")))
d$yes <- rbinom(n, 1, plogis(0.3 * d$x - 2 + (d$g == "d")))
d$x[c(17, 50)] <- NA
EMPTY <- "!(g == 'b' & h == 'w')"
CORNER <- "!(g == 'a' & h == 'u')"

fit_of <- function(text, options) {
  rows <- d[!is.na(d$x) | !grepl("\\bx\\b", text), ]
  if (!is.null(options$where)) rows <- rows[eval(parse(text = options$where), rows), ]
  rows$prior <- if (is.null(options$weights)) 1 else rows$w
  formula <- as.formula(sub("^y =", "y ~", sub("\\| unit", "+ factor(unit)", text)))
  fit <- if (!grepl("~", text)) {
    nls(formula, rows, list(a = 10, b = 0.3), control = list(tol = 1e-8))
  } else if (is.null(options$family)) {
    lm(formula, rows, weights = prior)
  } else {
    family <- get(sub("gamma", "Gamma", options$family))
    family <- if (is.null(options$link)) family() else do.call(family, list(options$link))
    glm(formula, family, rows, weights = prior, control = list(epsilon = 1e-14, maxit = 99))
  }
  fit$call$formula <- formula
  known <- isTRUE(options$family %in% c("poisson", "binomial"))
  found <- list(fit = fit, rows = rows, vcov = vcov(fit, complete = FALSE))
  found$df <- if (known) Inf else df.residual(fit)
  if (identical(options$errors, "HC3")) found$vcov <- vcovHC(fit, "HC3")
  if (identical(options$errors, "cluster")) {
    found$vcov <- vcovCL(fit, rows$unit)
    found$df <- length(unique(rows$unit)) - 1
  }
  found
}

means_case <- function(text, factor, by = NULL, at = NULL, scale = "model", ...) {
  options <- list(...)
  m <- fit_of(text, options)
  given <- list(m$fit, factor, by = by, at = as.list(at), vcov. = m$vcov, df = m$df, data = m$rows)
  if (!is.null(at$w)) given$offset <- log(at$w)
  grid <- suppressMessages(do.call(emmeans, c(given, list(nesting = NULL))))
  back <- scale == "response" || (scale == "model" && !is.null(options$family))
  type <- if (back) "response" else "link"
  table <- as.data.frame(summary(grid, type = type))
  named <- c(factor, by)
  compare <- function(method, adjust) {
    summarise <- function(means) {
      found <- summary(contrast(means, method, by = by), infer = TRUE, adjust = adjust, type = type)
      as.data.frame(found)
    }
    # A family is the comparisons that can be estimated. The others get a row of NA.
    key <- function(found) do.call(paste, found[c("contrast", by)])
    known <- which(!is.na(table$SE))
    groups <- split(known, if (is.null(by)) 1 else table[known, by])
    found <- do.call(rbind, lapply(groups, function(rows) summarise(grid[rows])))
    found <- found[match(key(summarise(grid)), key(found)), ]
    limits <- grep("CL$", names(found))
    list(
      estimate = found[[which(names(found) == "SE") - 1]], std_error = found$SE,
      t = found[[grep("^[tz].ratio", names(found))]], p = found$p.value,
      ci_low = found[[limits[1]]], ci_high = found[[limits[2]]]
    )
  }
  list(
    model = text, options = options, factor = I(factor), by = by, at = at, scale = scale,
    levels = lapply(table[named], as.character),
    means = setNames(table[length(named) + c(1, 2, 4, 5)], c("mean", "std_error", "ci_low", "ci_high")),
    tukey = compare("pairwise", "tukey"), holm = compare("pairwise", "holm"),
    dunnett = compare("trt.vs.ctrl", "mvt")
  )
}
means <- list(
  means_case("y ~ g", "g"),
  means_case("y ~ wide + g", "wide"),
  means_case("y ~ g * h + x", "g"),
  means_case("y ~ g * h + x", "g", "h", weights = "w"),
  means_case("y ~ g * h", c("g", "h")),
  means_case("y ~ 0 + g + g:z + I(z^2)", "g"),
  means_case("y ~ g * log(x) + poly(z, 2) + flag", "g"),
  means_case("y ~ factor(dose) * h + ns(x, 3) + wide", "dose"),
  means_case("y ~ g + x + I(x > 4) + I(x * dose) + factor(dose)", "dose"),
  means_case("y ~ g * x", "g", "x", at = list(x = c(2, 7.5))),
  means_case("y ~ g + h * x + I(x^2)", "g", at = list(x = c(2, 8), h = c("u", "w"))),
  means_case("y ~ g + x + I(2 * x)", "g"),
  means_case("y ~ g * h + x", "g", where = EMPTY),
  means_case("y ~ g * h + x", "g", "h", where = EMPTY),
  means_case("y ~ g * h", "g", where = CORNER, errors = "HC3"),
  means_case("y ~ g * h + x", "h", errors = "HC3"),
  means_case("y ~ g + h + x", "g", errors = "cluster", cluster = "unit"),
  means_case("y ~ g + x | unit", "g"),
  means_case("log(y) ~ g + x", "g"),
  means_case("log(y) ~ g + x", "g", scale = "response"),
  means_case("log10(y) ~ g + h", "g", scale = "response"),
  means_case("sqrt(y) ~ g + x", "g", scale = "response"),
  means_case("count ~ g + x + offset(log(w))", "g", family = "poisson"),
  means_case("count ~ g + offset(log(w))", "g", at = list(w = 1), family = "poisson"),
  means_case("count ~ g * h", "g", family = "quasipoisson", where = EMPTY),
  means_case("count ~ g + x", "g", family = "poisson", errors = "HC3"),
  means_case("yes ~ g + h + x", "g", family = "binomial"),
  means_case("yes ~ g + h + x", "g", scale = "link", family = "binomial", errors = "cluster", cluster = "unit"),
  means_case("yes ~ g + x", "g", family = "binomial", link = "probit"),
  means_case("y ~ g + x", "g", family = "gamma", weights = "w")
)

# `linear` is in car's spelling. `nonlinear` is one function that the hypothesis makes 0.
test_case <- function(text, equations, linear = equations, nonlinear = NULL, ...) {
  m <- fit_of(text, list(...))
  if (is.null(nonlinear)) {
    found <- linearHypothesis(m$fit, linear, vcov. = m$vcov, test = "Chisq", singular.ok = TRUE)
    df <- abs(found$Df[2]); f <- found$Chisq[2] / df
  } else {
    found <- deltaMethod(m$fit, nonlinear, vcov. = m$vcov)
    df <- 1; f <- (found$Estimate / found$SE)^2
  }
  list(model = text, options = list(...), equations = I(equations), f = f, df = df,
       p = pf(f, df, m$df, lower.tail = FALSE))
}
tests <- list(
  test_case("y ~ g + x", "gb = gc"),
  test_case("y ~ g + x", c("(Intercept) = 10", "2*x - gb = 1"), weights = "w"),
  test_case("y ~ g + x", c("gb = gc = gd", "gd == gb"), c("gb = gc", "gc = gd")),
  test_case("y ~ x * z + g", c("x:z", "z", "gb = 0"), errors = "HC3"),
  test_case("y ~ g + h + x", c("hv = hw", "x = 1"), errors = "cluster", cluster = "unit"),
  test_case("y ~ g * h", c("gb:hv = gc:hv", "gd:hw"), where = EMPTY),
  test_case("y ~ g + x | unit", c("gb = gc", "x = 1")),
  test_case("count ~ g + x", c("gc = gd", "x = 0.1"), family = "poisson"),
  test_case("count ~ g + x", c("gc = gd", "x = 0.1"), family = "quasipoisson"),
  test_case("yes ~ g + x", c("gb", "gc"), family = "binomial", errors = "HC3"),
  test_case("y ~ g + x", "gc/x = 2", nonlinear = "gc/x - 2", errors = "HC3"),
  test_case("y ~ g + x", c("gc = x", "gc/x = 1", "log(x) = log(gc)"), "gc = x"),
  test_case("yes ~ g + x", "exp(gd) = 2", nonlinear = "exp(gd) - 2", family = "binomial"),
  test_case("y = a * x^b", "a * b = 3", nonlinear = "a * b - 3"),
  test_case("y = a * x^b", c("a = 10", "b = 0.3"))
)
cat(jsonlite::toJSON(
  list(data = d, means = means, tests = tests),
  dataframe = "columns", digits = I(12), na = "null", null = "null", auto_unbox = TRUE
), "\n")
