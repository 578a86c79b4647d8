# Rscript regression_table.R > regression_table.txt
library(sandwich)
library(lmtest)
show <- function(model, table) {
  stars <- strrep("*", (table[, 4] < 0.05) + (table[, 4] < 0.01) + (table[, 4] < 0.001))
  cat(sprintf("%d %s %.3f%s (%.3f)\n", model, rownames(table), table[, 1], stars, table[, 2]), sep = "")
}
show(1, coeftest(lm(mpg ~ wt, mtcars)))
both <- lm(mpg ~ wt + hp, mtcars)
show(2, coeftest(both, vcovHC(both, "HC3")))
dummies <- lm(log(mpg) ~ wt + factor(cyl), mtcars)
show(3, coeftest(dummies, vcovCL(dummies, ~carb), df = 5)["wt", , drop = FALSE])
show(4, coeftest(glm(am ~ wt, binomial, mtcars, subset = cyl > 4, epsilon = 1e-14)))
