# Records R's answers for generalised linear models.
#
#   Rscript tests/reference/record_glm.R > tests/reference/glm.json

set.seed(12)
n <- 90
d <- data.frame(
  x = round(runif(n, 1, 4), 2), z = round(rnorm(n), 2), year = sample(2001:2020, n, TRUE),
  g = sample(c("a", "b", "c"), n, TRUE), site = rep(letters[1:10], length.out = n),
  w = sample(1:3, n, TRUE), o = round(runif(n, 0, 0.05), 3), m = sample(8:20, n, TRUE)
)
effect <- 0.25 * d$x + 0.1 * d$z + 0.2 * (d$g == "b")
d$binary <- rbinom(n, 1, plogis(2 * effect - 1.5))
d$yes <- rbinom(n, d$m, 0.2 + 0.25 * effect)
d$no <- d$m - d$yes
d$count <- rpois(n, exp(1.2 + effect))
d$spread <- rnbinom(n, mu = exp(2 + effect), size = 4)
d$amount <- round(rgamma(n, 12, 12 / exp(effect)), 3)

grid <- list(
  list("binomial", "binary", c("logit", "probit", "cloglog", "cauchit")),
  list("binomial", "cbind(yes, no)", c("logit", "probit", "cloglog", "cauchit", "log", "identity")),
  list("quasibinomial", "cbind(yes, no)", "logit"),
  list("poisson", "count", c("log", "identity", "sqrt")),
  list("quasipoisson", "spread", c("log", "sqrt")),
  list("negative_binomial", "spread", c("log", "identity", "sqrt")),
  list("gamma", "amount", c("inverse", "log", "identity")),
  list("gaussian", "amount", c("log", "inverse"))
)
sides <- list(
  list("x + z", FALSE), list("x * g + offset(o)", TRUE), list("0 + g + z", FALSE),
  list("site + x + I(x^2)", TRUE), list("x + I(2 * x) + year + offset(o)", FALSE)
)

# glm() stops on the deviance, which leaves only half the digits in the coefficients. So it is
# restarted until they stop moving. Its tolerance also sets the one for redundant columns.
control <- glm.control(epsilon = 1e-10, maxit = 200)
polish <- function(model, family, rows) {
  fit <- glm(model, family, rows, weights = weight, control = control)
  for (again in 1:60) {
    rows$eta <- fit$linear.predictors
    fit <- glm(model, family, rows, weights = weight, etastart = eta, control = control)
  }
  fit
}

record <- function(name, left, link, right, weighted) {
  rows <- d
  rows$weight <- if (weighted) d$w else 1
  model <- as.formula(paste(left, "~", right))
  theta <- NA
  if (name == "negative_binomial") {
    nb <- do.call(MASS::glm.nb, list(model, rows, weights = rows$weight, link = link, control = control))
    theta <- nb$theta
    for (again in 1:4) {
      fit <- polish(model, MASS::negative.binomial(theta, link), rows)
      theta <- MASS::theta.ml(fit$y, fitted(fit), weights = rows$weight, limit = 100, eps = 1e-11)
    }
  } else {
    fit <- polish(model, get(if (name == "gamma") "Gamma" else name)(link), rows)
  }
  known <- name %in% c("binomial", "poisson", "negative_binomial")
  said <- summary(fit, dispersion = if (known) 1)
  at <- predict(fit, se.fit = TRUE, dispersion = said$dispersion)
  steps <- anova(fit)
  last <- if (!anyNA(coef(fit)) && !startsWith(right, "0")) {
    suppressWarnings(car::Anova(fit, test.statistic = "LR", dispersion = 1))
  }
  scale <- if (known && name != "negative_binomial") 1 else summary(fit)$dispersion
  list(
    model = paste(left, "~", right), family = name, link = link, weighted = weighted,
    estimate = said$coefficients[, 1], std_error = said$coefficients[, 2], p = said$coefficients[, 4],
    deviance = fit$deviance, null_deviance = fit$null.deviance, df_null = fit$df.null,
    dispersion = said$dispersion, aic = if (is.na(theta)) AIC(fit) else nb$aic,
    theta = as.numeric(theta), theta_std_error = if (is.na(theta)) NA else attr(theta, "SE"),
    fitted = head(fitted(fit), 3), link_error = head(at$se.fit, 3), leverage = head(hatvalues(fit), 3),
    deviance_residual = head(residuals(fit), 3), pearson_residual = head(residuals(fit, "pearson"), 3),
    cooks_d = head(cooks.distance(fit, dispersion = said$dispersion), 3),
    hc0 = sqrt(diag(sandwich::vcovHC(fit, "HC0"))),
    type1 = steps$Deviance[-1][steps$Df[-1] > 0], type2 = if (is.null(last)) NA else last[[1]] * scale
  )
}

cases <- list()
for (entry in grid) for (link in entry[[3]]) for (side in sides) {
  cases[[length(cases) + 1]] <- record(entry[[1]], entry[[2]], link, side[[1]], side[[2]])
}

json <- function(x) {
  if (is.list(x)) return(paste0("{", paste0('"', names(x), '": ', sapply(x, json), collapse = ", "), "}"))
  text <- if (is.character(x)) paste0('"', x, '"') else if (is.logical(x)) tolower(x) else sprintf("%.11g", x)
  text[is.na(x) | is.infinite(x)] <- "null"
  if (length(x) == 1) text else paste0("[", paste(text, collapse = ", "), "]")
}
cat('{"data": ', json(d), ',\n"cases": [\n', paste(sapply(cases, json), collapse = ",\n"), "\n]}\n", sep = "")
