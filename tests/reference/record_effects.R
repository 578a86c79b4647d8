# Records the coordinates of effect and added-variable plots, so that the tests need no R.
#
#   cd tests/reference && LC_ALL=C.UTF-8 Rscript record_effects.R

library(jsonlite)
library(splines)
pdf(NULL)
cars <- mtcars[c("mpg", "wt", "hp", "qsec", "cyl", "am", "carb")]
cars$name <- rownames(mtcars)

# The mean, over the rows, of the prediction with some columns set.
effect <- function(model, settings, covariance = vcov(model)) {
  w <- if (is.null(weights(model))) rep(1, nrow(cars)) else weights(model)
  q <- if (inherits(model, "glm")) qnorm(0.975) else qt(0.975, df.residual(model))
  t(sapply(seq_len(nrow(settings)), function(i) {
    new <- cars
    new[names(settings)] <- as.list(settings[i, , drop = FALSE])
    frame <- model.frame(terms(model), new, xlev = model$xlevels)
    x <- colSums(model.matrix(terms(model), frame) * w) / sum(w)
    weighted.mean(predict(model, new), w) + c(0, -q, q) * sqrt(c(x %*% covariance %*% x))
  }))
}

# car::crPlots draws these less a constant.
additive <- function(model, ...) list(
  wt = effect(model, data.frame(wt = sort(unique(cars$wt))), ...),
  partial = unname(residuals(model, "partial")[, 1])
)

added <- function(model, term) list(
  points = unname(car::avPlot(model, term, id = FALSE)),
  rows = order(abs(dfbeta(model)[, term]), decreasing = TRUE)[1:3]
)

plain <- lm(mpg ~ wt + hp + factor(cyl), cars)
weighted <- lm(mpg ~ wt + hp, cars, weights = carb)
counts <- glm(carb ~ wt + hp + offset(log(qsec)), poisson, cars, control = list(epsilon = 1e-14))
crossed <- lm(mpg ~ wt * factor(am) + hp, cars)
curve <- nls(mpg ~ a * wt^b * hp^c, cars, list(a = 130, b = -0.5, c = -0.2), list(tol = 1e-7))
levels <- quantile(cars$hp, c(0.1, 0.5, 0.9), type = 1)
recorded <- list(
  cars = as.list(cars),
  additive = list(
    plain = additive(plain),
    hc3 = additive(plain, sandwich::vcovHC(plain, "HC3")),
    weighted = additive(weighted),
    log = additive(lm(mpg ~ log(wt) + hp, cars)),
    spline = additive(lm(mpg ~ ns(wt, 3) + poly(hp, 2), cars)),
    polynomial = additive(lm(mpg ~ poly(wt, 2) + hp * qsec, cars)),
    poisson = additive(counts)
  ),
  cyl = effect(plain, data.frame(cyl = c(4, 6, 8))),
  manual = effect(crossed, data.frame(wt = range(cars$wt[cars$am == 1]), am = 1)),
  held = effect(lm(mpg ~ factor(am) * wt * hp, cars), data.frame(
    am = 0:1, wt = quantile(cars$wt, 0.1, type = 1)[[1]], hp = levels[[2]]
  )),
  curve = unname(sapply(levels, function(hp) predict(curve, data.frame(wt = cars$wt, hp = hp)))),
  added = list(plain = added(plain, "wt"), weighted = added(weighted, "wt")),
  limits = unname(lmtest::coefci(plain, vcov. = sandwich::vcovHC(plain, "HC3")))
)
write_json(recorded, "effects.json", digits = I(11))
