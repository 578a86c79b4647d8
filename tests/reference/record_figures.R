# Records the coordinates of R's bands and of its plot(lm()) panels, so that the tests need no R.
#
#   cd tests/reference && LC_ALL=C.UTF-8 Rscript record_figures.R

library(jsonlite)
plants <- read.csv("../../examples/plants.csv")
thermal <- read.csv("../../examples/thermal_expansion.csv")

panels <- function(model) {
  standardised <- unname(rstandard(model))
  worst <- function(values) order(abs(values), decreasing = TRUE)[1:3]
  list(
    fitted = unname(fitted(model)),
    residual = unname(weighted.residuals(model)),
    standardised = standardised,
    leverage = unname(hatvalues(model)),
    normal = sort(qqnorm(standardised, plot.it = FALSE)$x),
    quartiles = unname(quantile(standardised, c(0.25, 0.75))),
    trend = lowess(fitted(model), weighted.residuals(model), delta = 0),
    spread_trend = lowess(fitted(model), sqrt(abs(standardised)), delta = 0),
    worst_residuals = worst(weighted.residuals(model)),
    worst_cooks = worst(cooks.distance(model))
  )
}

bands <- function(model, new, ...) {
  ends <- function(interval) unname(predict(model, new, interval = interval, ...))
  list(confidence = ends("confidence"), prediction = ends("prediction"))
}

line <- lm(expansion ~ temperature, thermal)
loam <- data.frame(water = range(plants$water[plants$soil == "loam"]), soil = "loam")
water <- data.frame(water = range(plants$water))
recorded <- list(
  panels = list(
    line = panels(line),
    weighted = panels(lm(height ~ water + soil, plants, weights = light)),
    few = panels(lm(height ~ water, plants[1:9, ]))
  ),
  bands = list(
    line = bands(line, data.frame(temperature = range(thermal$temperature))),
    loam = bands(lm(height ~ water * soil, plants), loam),
    weighted = bands(lm(height ~ water, plants, weights = 1 / water), water, weights = 1 / water$water)
  )
)
write_json(recorded, "figures.json", digits = 10)
