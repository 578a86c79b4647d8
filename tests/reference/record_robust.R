# Records robustbase's lmrob for test_robust_against_r.py. Run it from this folder:
#   Rscript record_robust.R
library(robustbase)
library(jsonlite)

simulate <- function(n, errors, seed) {
  set.seed(seed)
  d <- data.frame(
    x = round(runif(n, 0, 10), 2), z = round(rnorm(n), 2), w = round(runif(n, 0.3, 3), 1),
    g = sample(c("a", "b", "c"), n, TRUE), h = sample(sprintf("h%02d", 1:12), n, TRUE)
  )
  noise <- if (errors == "cauchy") rcauchy(n) else if (errors == "skewed") rexp(n)^1.5 else rnorm(n)
  d$y <- 2 + 0.8 * d$x - d$z + 1.5 * (d$g == "b") + noise
  bad <- seq_len(n %/% 5)
  if (errors == "outliers") d$y[bad] <- d$y[bad] + 25
  if (errors == "leverage") d$x[bad] <- d$x[bad] + 60
  d$y <- round(d$y, 2)
  d
}

tables <- list(stars = starsCYG, stackloss = stackloss, coleman = coleman, hbk = hbk,
               delivery = delivery, salinity = salinity, telef = telef)
cases <- list(
  c("stars", "log.light ~ log.Te"), c("stackloss", "stack.loss ~ ."), c("coleman", "Y ~ ."),
  c("hbk", "Y ~ ."), c("delivery", "delTime ~ ."), c("salinity", "Y ~ ."),
  c("telef", "Calls ~ Year")
)
models <- c("y ~ 1", "y ~ x", "y ~ x + z + g", "y ~ x * g + z", "y ~ 0 + x + z", "y ~ 0 + g + x",
            "y ~ x + I(x^2) + z", "y ~ x + offset(-z)", "y ~ x + z + I(x + z)")
seed <- 0
for (errors in c("normal", "cauchy", "skewed", "outliers", "leverage")) for (n in c(60, 240)) {
  name <- paste0(errors, n)
  tables[[name]] <- simulate(n, errors, seed <- seed + 1)
  for (model in c(models, if (n > 100) "y ~ x + z + h")) {
    cases <- c(cases, list(c(name, model), c(name, model, "w")))
  }
}

# robustbase 0.95-0 can keep the residuals of a finalist other than the S-estimate that it reports.
# Its standard errors then vary with the seed, so they are computed again with the right ones.
standard_errors <- function(fit, kept) {
  roots <- if (is.null(fit$weights)) 1 else sqrt(fit$weights)
  x <- roots * model.matrix(terms(fit), fit$model)[, kept, drop = FALSE]
  fit$residuals <- roots * fit$residuals
  fit$init.S$residuals <- fit$residuals + drop(x %*% (coef(fit)[kept] - coef(fit$init.S)))
  sqrt(diag(robustbase:::.vcov.avar1(fit, x, complete = NA)))
}

record <- function(case) {
  d <- tables[[case[1]]]
  arguments <- list(as.formula(case[2]), d, k.max = 2000, max.it = 2000, nResample = 5000,
                    best.r.s = 20, fast.s.large.n = Inf)
  if (nrow(d) > 1000) arguments[c("nResample", "best.r.s")] <- list(100, 2)
  if (length(case) > 2) arguments$weights <- d$w
  set.seed(1)
  fit <- do.call(lmrob, arguments)
  stopifnot(fit$converged)
  kept <- !is.na(coef(fit))
  list(table = case[1], model = case[2], weights = if (length(case) > 2) "w",
       estimates = I(unname(coef(fit)[kept])), errors = I(unname(standard_errors(fit, kept))),
       scale = fit$scale, r2 = summary(fit)$r.squared, first_weights = unname(fit$rweights[1:5]))
}

# Too long to record, so the test makes the same rows from the same arithmetic.
i <- 1:30000
spread <- function(step) (i * step) %% 1
long <- data.frame(x = 10 * spread(sqrt(2)), z = qnorm(spread(sqrt(3))), w = 0.5 + spread(sqrt(7)),
                   g = ifelse(i %% 3000 == 0, "rare", c("a", "b")[1 + i %% 2]))
long$y <- 1 + long$x - long$z + 2 * (long$g == "rare") + qnorm(spread(sqrt(5))) +
  4 * (spread(sqrt(11)) < 0.2)
short <- names(tables)
tables$long <- long
cases <- c(cases, list(c("long", "y ~ x + z"), c("long", "y ~ x + z", "w"), c("long", "y ~ x + z + g")))

writeLines(
  toJSON(list(tables = tables[short], fits = lapply(cases, record)), dataframe = "columns",
         auto_unbox = TRUE, digits = I(8), null = "null"),
  "robust.json"
)
