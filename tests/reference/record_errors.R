# Records what sandwich, lmtest and car give for clustered and HAC errors and their Wald tests.
#
#   Rscript tests/reference/record_errors.R > tests/reference/errors.json

suppressMessages({library(sandwich); library(lmtest); library(car)})
set.seed(5)
n <- 192
d <- data.frame(
  firm = rep(sprintf("f%02d", 1:16), each = 12), year = rep(2001:2012, 16),
  region = sample(c("n", "s", "e", "w", "c", "x", "z"), n, TRUE), time = sample(n),
  g = sample(c("p", "q", "r"), n, TRUE), h = sample(c("u", "v"), n, TRUE),
  x = round(rnorm(n) + rep(rnorm(16), each = 12), 3), z = round(runif(n, 1, 4), 3),
  w = round(runif(n, 0.5, 3), 2)
)
shock <- rep(rnorm(16), each = 12) + rep(rnorm(12), 16)
d$y <- round(1 + d$x + 0.5 * d$z + (d$g == "q") + shock + rnorm(n) * d$z / 2, 3)
d$count <- rpois(n, exp(0.5 + 0.3 * d$x + 0.3 * shock))
d$yes <- rbinom(n, 1, plogis(0.6 * d$x + 0.5 * shock))
d$size <- round(exp(0.3 * d$y), 3)
d$x[c(7, 50)] <- NA
used <- d[!is.na(d$x), ]

# Each model, one that is nested in it, and the keywords of goodfit.fit.
model <- function(text, small, ...) list(text = text, small = small, options = list(...))
models <- list(
  model("y ~ x", "y ~ 1"),
  model("y ~ x + z + g", "y ~ x", weights = "w"),
  model("y ~ g * h", "y ~ g + h"),
  model("y ~ g * x + z", "y ~ x + z", weights = "w"),
  model("y ~ 0 + x + z", "y ~ 0 + x"),
  model("y ~ x + z + I(z^2) + offset(w)", "y ~ x + offset(w)"),
  model("count ~ x + g + offset(log(z))", "count ~ x + offset(log(z))", family = "poisson"),
  model("count ~ x * h", "count ~ h", family = "quasipoisson", weights = "w"),
  model("yes ~ x + h", "yes ~ x", family = "binomial", link = "probit"),
  model("size ~ x + g", "size ~ g", family = "gamma", link = "log", weights = "w")
)
errors <- list(
  list(errors = "HC1"), list(errors = "HC3"),
  list(cluster = "firm"), list(cluster = "year"),
  list(cluster = c("firm", "year")), list(cluster = c("firm", "region")),
  list(cluster = c("firm", "year", "region")),
  list(errors = "HAC", lags = 0), list(errors = "HAC", lags = 3),
  list(errors = "HAC", lags = 7, order = "time"), list(errors = "HAC", lags = 2, order = "year")
)

fitted_to <- function(text, options) {
  used$weight <- if (is.null(options$weights)) 1 else used$w
  if (is.null(options$family)) return(lm(as.formula(text), used, weights = weight))
  family <- get(sub("gamma", "Gamma", options$family))
  family <- if (is.null(options$link)) family() else family(options$link)
  glm(as.formula(text), family, used, weights = weight, epsilon = 1e-15, maxit = 100)
}

# The covariance, and the degrees of freedom of its tests.
covariance <- function(m, e) {
  df <- if (family(m)$family %in% c("poisson", "binomial")) Inf else df.residual(m)
  if (!is.null(e$cluster)) {
    clusters <- used[e$cluster]
    list(vcovCL(m, clusters), min(lengths(lapply(clusters, unique))) - 1)
  } else if (identical(e$order, "year")) {
    list(vcovPL(m, cluster = used$firm, order.by = used$year, lag = e$lags), 11)
  } else if (e$errors == "HAC") {
    order <- if (!is.null(e$order)) used[[e$order]]
    list(NeweyWest(m, e$lags, order, prewhite = FALSE, adjust = TRUE), df)
  } else {
    list(vcovHC(m, e$errors), df)
  }
}

cases <- list()
for (each in models) for (e in errors) {
  m <- fitted_to(each$text, each$options)
  found <- covariance(m, e)
  V <- found[[1]]
  case <- list(
    model = each$text, small = each$small, options = c(each$options, e), vcov = unname(V),
    p = I(unname(suppressWarnings(coeftest(m, V, df = found[[2]]))[, 4]))
  )
  if (min(eigen(V)$values) > 0) {
    nested <- waldtest(fitted_to(each$small, each$options), m, vcov = V, test = "F")
    table <- car:::Anova.II.default(m, V, "F", error.df = df.residual(m))
    table <- table[-nrow(table), ]
    case$nested <- list(f = nested$F[2], p = pf(nested$F[2], nested$Df[2], found[[2]], lower = FALSE))
    case$type_2 <- list(f = I(table$F), p = I(pf(table$F, table$Df, found[[2]], lower = FALSE)))
    if (is.null(each$options$family)) {
      slopes <- setdiff(names(coef(m)), "(Intercept)")
      case$f <- linearHypothesis(m, diag(ncol(V))[match(slopes, colnames(V)), , drop = FALSE], vcov. = V)$F[2]
      # Type 1 tests each term's effects, which are R times the coefficients.
      R <- qr.R(m$qr)
      case$type_1 <- I(sapply(setdiff(unique(m$assign), 0), function(term) {
        linearHypothesis(m, R[m$assign == term, , drop = FALSE], vcov. = V)$F[2]
      }))
    }
  }
  cases[[length(cases) + 1]] <- case
}
json <- function(value) jsonlite::toJSON(value, digits = I(11), auto_unbox = TRUE, na = "null")
cat('{"data": ', json(as.list(d)), ',\n"cases": [\n', paste(sapply(cases, json), collapse = ",\n"), "\n]}\n", sep = "")
