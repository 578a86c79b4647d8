# Records type 3 tests, effect sizes, standardised coefficients and DFBETAS, on unbalanced data.
#
#   Rscript tests/reference/record_terms.R > tests/reference/terms.json

suppressMessages({library(sandwich); library(car); library(emmeans); library(splines)})
set.seed(8)
n <- 180
d <- data.frame(
  a = sample(c("p", "q", "r"), n, TRUE, c(3, 4, 5)), b = sample(c("u", "v", "w"), n, TRUE, c(3, 3, 2)),
  c = sample(c("m", "n"), n, TRUE), firm = sample(sprintf("f%02d", 1:14), n, TRUE),
  x = round(rnorm(n, 5), 3), z = round(runif(n, 1, 4), 3), w = round(runif(n, 0.5, 3), 2)
)
d$y <- round(d$x * (1 + (d$a == "q") / 4) + d$z + (d$b == "v") + rnorm(n) * d$z / 2, 3)
d$count <- rpois(n, exp(0.3 * d$x + 0.4 * (d$a == "r")))
d$yes <- rbinom(n, 1, plogis(0.6 * (d$x - 5)))
# With a, e has one empty cell, and f one in every row and column.
d$e <- ifelse(d$a == "p" & d$b == "u", "v", d$b)
d$f <- ifelse(match(d$a, c("p", "q", "r")) == match(d$b, c("u", "v", "w")), c(u = "v", v = "w", w = "u")[d$b], d$b)

model <- function(text, ..., r = text) list(text = text, options = list(...), r = r)
fit <- function(m, data = d, epsilon = 1e-13) {
  data$prior <- if (is.null(m$options$weights)) 1 else data$w
  if (is.null(m$options$family)) return(lm(as.formula(m$r), data, weights = prior))
  glm(as.formula(m$r), m$options$family, data, weights = prior, control = list(epsilon = epsilon))
}
case <- function(m, ...) list(model = m$text, options = m$options, ...)
by_term <- function(table, column) {
  keep <- !rownames(table) %in% c("(Intercept)", "Residuals", "<none>", "firm")
  as.list(setNames(table[keep, column], rownames(table)[keep]))
}

options(contrasts = c("contr.sum", "contr.poly"))
complete <- lapply(list(
  model("y ~ a * b"), model("y ~ a * b * c"), model("y ~ a * b + x", weights = "w"),
  model("y ~ a * x"), model("y ~ a * x * z"), model("y ~ a * c * x", weights = "w"),
  model("y ~ a * (x + I(x^2))"), model("y ~ a * poly(x, 2)"), model("y ~ c * ns(x, 3)"),
  model("y ~ a + a:b"), model("y ~ c + a:b + a + c:a"), model("y ~ 0 + a * b"), model("y ~ x + x:a"),
  model("y ~ a * c + offset(z)"),
  model("y ~ a * b + x | firm", r = "y ~ firm + a * b + x"),
  model("y ~ a * x | firm", weights = "w", r = "y ~ firm + a * x"),
  model("y ~ a + a:b | firm", r = "y ~ firm + a + a:b"),
  model("count ~ a * b + x", family = "poisson"), model("count ~ a * x", family = "quasipoisson", weights = "w"),
  model("yes ~ c * x + a", family = "binomial")
), function(m) {
  f <- fit(m)
  wald <- function(V) by_term(car:::Anova.default(f, type = 3, vcov. = V, test.statistic = "F"), "F")
  found <- case(m, f = wald(vcov(f)), hc3 = wald(vcovHC(f, "HC3")))
  if (inherits(f, "glm")) {
    scale <- summary(f)$dispersion
    return(c(found, list(deviance = lapply(by_term(Anova(f, type = 3), "LR Chisq"), `*`, scale))))
  }
  table <- Anova(f, type = 3)
  # From F, which checks the formulas in sums of squares.
  F <- table$`F value`; df <- table$Df
  table$r2 <- F * df / (F * df + df.residual(f))
  table$omega2 <- (F - 1) * df / ((F - 1) * df + n)
  c(found, lapply(c(ss = "Sum Sq", df = "Df", p = "Pr(>F)", partial_r2 = "r2", partial_omega2 = "omega2"), by_term, table = table))
})

# car refuses these. drop1 under sum contrasts tests what can be estimated, as emmeans does.
empty <- lapply(list(
  model("y ~ a * e"), model("y ~ a * f"), model("y ~ a * e + x", weights = "w"), model("y ~ a * e * c"),
  model("y ~ a * e + a * x"), model("y ~ a * e | firm", r = "y ~ firm + a * e"),
  model("count ~ a * e", family = "poisson")
), function(m) {
  f <- fit(m, epsilon = 1e-9)  # with less, glm takes rounding for rank
  table <- drop1(f, . ~ .)
  table$gain <- if (inherits(f, "glm")) table$Deviance - deviance(f) else table$`Sum of Sq`
  table <- table[which(table$Df > 0), ]
  case(m, df = by_term(table, "Df"), gain = by_term(table, "gain"))
})
f <- lm(y ~ a * e, d)
V <- vcovHC(f, "HC3")
grid <- ref_grid(f, vcov. = V)
joint <- as.data.frame(joint_tests(grid))
empty_hc3 <- as.list(setNames(joint$F.ratio, joint$`model term`)[c("a", "e", "a:e")])

options(contrasts = c("contr.treatment", "contr.poly"))
standardised <- lapply(list(
  model("y ~ x + z"), model("y ~ x + z + a", weights = "w"), model("y ~ x * z + I(x^2)"),
  model("y ~ a * x + z", weights = "w"), model("y ~ 0 + a + x"), model("y ~ ns(x, 3) + z"),
  model("y ~ x * z | firm", r = "y ~ x * z + firm"), model("y ~ a * x | firm", weights = "w", r = "y ~ a * x + firm"),
  model("count ~ x * z + a", family = "poisson"), model("yes ~ x + c", family = "binomial")
), function(m) {
  w <- if (is.null(m$options$weights)) rep(1, n) else d$w
  score <- function(v) (v - weighted.mean(v, w)) / sqrt(cov.wt(cbind(v), w, method = "ML")$cov[1] * n / (n - 1))
  f <- fit(m, transform(d, x = score(x), z = score(z), y = score(y)))
  table <- cbind(coef(summary(f)), hc3 = sqrt(diag(vcovHC(f, "HC3"))))
  table <- table[!startsWith(rownames(table), "firm"), ]
  case(m, estimate = by_term(table, 1), std_error = by_term(table, 2), hc3 = by_term(table, "hc3"))
})

influence <- lapply(list(
  model("y ~ x"), model("y ~ a * x + z", weights = "w"), model("y ~ a * e"), model("y ~ x + firm"),
  model("y ~ x + a | firm", r = "y ~ x + a + firm"), model("count ~ x + a", family = "poisson"),
  model("yes ~ x + c", family = "binomial"), model("count ~ x", family = "quasipoisson", weights = "w")
), function(m) {
  f <- fit(m)
  changes <- head(dfbetas(f), 12)
  if (m$r != m$text) changes <- changes[, !grepl("firm|Intercept", colnames(changes))]
  case(m, dfbetas = as.list(as.data.frame(changes)), fitted = head(fitted(f), 12), residuals = head(residuals(f, "response"), 12))
})

json <- function(value) jsonlite::toJSON(value, digits = I(11), auto_unbox = TRUE, na = "null")
lines <- function(cases) paste0("[\n", paste(sapply(cases, json), collapse = ",\n"), "\n]")
cat('{"data": ', json(as.list(d)), ',\n"moore": ', json(as.list(carData::Moore)), ',\n"complete": ', lines(complete),
    ',\n"empty": ', lines(empty), ',\n"empty_hc3": ', json(empty_hc3), ',\n"standardised": ', lines(standardised),
    ',\n"influence": ', lines(influence), "}\n", sep = "")
