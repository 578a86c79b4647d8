# Records what R gives for a grid of linear models, so that the tests need no R.
#
#   cd tests/reference && LC_ALL=C.UTF-8 Rscript record_linear.R
#
# Needs car, sandwich and jsonlite. It makes its own data, and writes linear.json.

suppressMessages({ library(car); library(sandwich); library(jsonlite) })
options(useFancyQuotes = FALSE, warn = 1)
set.seed(20240607)

n <- 36
some <- function(values, rows) replace(values, rows, NA)
noise <- function(sd, digits = 2) round(rnorm(n, 0, sd), digits)
d <- data.frame(
  x = round(runif(n, 1, 10), 2),
  z = noise(2),
  u = round(rexp(n) + 0.2, 2),
  k = rep(c(10, 2, 4), each = 12),
  g = rep(c("red", "blue", "green"), 12),
  h = sample(rep(c("no", "yes"), 18)),
  cased = sample(rep(c("banana", "Cherry", "apple", "Date"), 9)),
  flag = sample(rep(c(TRUE, FALSE), 18)),
  size = sample(rep(c("small", "medium", "large"), 12)),
  w = round(runif(n, 0.5, 3), 1)
)
# With few decimals, a group's mean can land exactly between two printed values.
d$y <- with(d, round(20 + 1.5 * x - 0.8 * z + 3 * (g == "red") + 0.4 * x * (h == "yes") +
                     noise(2, 6), 6))
d$twice <- 2 * d$x
d$cell <- ifelse(d$g == "green", "p", sample(c("p", "q"), n, TRUE))  # green is never q
d$w0 <- replace(d$w, c(4, 19), 0)
d$x_gaps <- some(d$x, c(3, 17))
d$y_gaps <- some(d$y, c(3, 8, 30))
d$g_gaps <- some(d$g, 11)
d$tiny <- signif(d$x * 1e-7, 3)
d$huge <- round(d$y * 1e6)
d$tight <- round(3 + 2 * d$x + noise(0.004, 4), 4)
d[["floor area"]] <- round(runif(n, 30, 120))
d[["rate (%)"]] <- round(runif(n, 1, 9), 1)
d[["Sepal.Length"]] <- round(rnorm(n, 6), 1)
d[["温度"]] <- round(rnorm(n, 20, 4), 1)
d[["цена"]] <- round(d$y * 3 + noise(5), 1)
d[["色"]] <- sample(rep(c("赤", "青"), 18))
columns <- as.list(d)
declared <- list(size = c("small", "medium", "large"))
d$size <- factor(d$size, declared$size)
# As R sorts in an English locale; the script itself runs in C.UTF-8.
d$cased <- factor(d$cased, unique(d$cased)[order(tolower(unique(d$cased)))])

new_rows <- c(1, 2, 14, 25, 34)
new <- d[new_rows, ]
new$x <- new$x + 0.25
new$z <- new$z - 0.5
new$twice <- 2 * new$x

# `r` is how R must be asked where goodfit's spelling differs. `only` limits what `.` stands for.
model <- function(formula, r = formula, ...) list(formula = formula, r = r, ...)
models <- list(
  # Operators
  model("y ~ x"), model("y ~ 1"), model("y ~ x + z + u"), model("y ~ x + z - z"),
  model("y ~ x:z"), model("y ~ x * z"), model("y ~ x * z * u - x:z:u"), model("y ~ x:z + u + x"),
  model("y ~ (x + z + u)^2"), model("y ~ (x + z):u"), model("y ~ (x + z) * g"),
  model("y ~ g / x"), model("y ~ g / h"), model("y ~ (g + h) / x"), model("y ~ g + x %in% g"),
  model("y ~ .", only = c("x", "y", "g", "z")), model("y ~ . - z", only = c("x", "y", "g", "z")),
  model("y ~ .^2", only = c("x", "y", "h", "z")), model("log(y) ~ .", only = c("x", "y", "z")),
  model("y ~ 0 + x"), model("y ~ x + z - 1"), model("y ~ -1 + x + 1"),
  model("y ~ x + x^2", "y ~ x + I(x^2)"),
  # Names
  model("y ~ `floor area` + `rate (%)`"), model("`floor area` ~ log(`rate (%)`) * h"),
  model("y ~ Sepal.Length"), model("цена ~ 温度 + 色"),
  # Functions
  model("y ~ I(x^2) + I(x*z) + I(1/u)"), model("y ~ I((x - 5)^2/2) + I(-z + u)"),
  model("y ~ log(x) + log2(u)"), model("y ~ log10(x) + log1p(u)"),
  model("y ~ exp(z/4) + sqrt(x) + abs(z)"), model("y ~ sin(x) + cos(2*x)"),
  model("y ~ x + I(z > 0)"),
  model("y ~ factor(k)"), model("y ~ C(g) + x", factors = "g"),
  model("y ~ factor(k) * x"), model('y ~ relevel(g, ref = "red") + x', factors = "g"),
  model('y ~ relevel(factor(k), "4")'), model("y ~ scale(x) + scale(z)"),
  model("y ~ scale(x) * h"), model("y ~ x + offset(z)"), model("y ~ g + offset(2*log(x))"),
  model("y ~ poly(x, 3)"), model("y ~ poly(x, 2) * h"), model("y ~ poly(x, 3, raw = TRUE) + z"),
  model("y ~ poly(x, 2) * g"), model("y ~ g * poly(x, 2, raw = TRUE)"),
  model("y ~ g:poly(x, 2):h"), model("y ~ 0 + poly(x, 2):poly(z, 2) + g"),
  model("y ~ poly(x, 1)"), model("y ~ poly(log(x), 2) + poly(z, 2)"),
  # The left side
  model("log(y) ~ x + g"), model("sqrt(y) ~ log(x)"), model("I(y/x) ~ z"), model("1/y ~ x"),
  model("scale(y) ~ x"), model("flag ~ x"),
  # Factors
  model("y ~ g"), model("y ~ cased"), model("y ~ flag + x"), model("y ~ size + x"),
  model("y ~ g * h"), model("y ~ g * x"), model("y ~ x:g"), model("y ~ g:h"),
  model("y ~ g + g:h"), model("y ~ x + x:g"), model("y ~ flag * size"), model("y ~ x:flag"),
  model("y ~ g * h * x"), model("y ~ x + g:h:x"), model("y ~ 0 + g"), model("y ~ 0 + x + g + h"),
  model("y ~ 0 + g:h"), model("y ~ 0 + g * x"), model("y ~ 0 + x:g"), model("y ~ 0 + flag"),
  # Redundant columns and empty cells
  model("y ~ x + twice + z"), model("y ~ g * cell"), model("y ~ 0 + g:cell"),
  # Missing values
  model("y ~ x_gaps"), model("y_gaps ~ x_gaps + g_gaps"), model("y ~ g_gaps * x"),
  model("y_gaps ~ scale(x) + poly(z, 2)"),
  # Weights and chosen rows
  model("y ~ x", weights = "w"), model("y ~ x * g", weights = "1/x^2"),
  model("y ~ 0 + x", weights = "w"), model("y ~ x + h", weights = "w0"),
  model("y_gaps ~ poly(x, 2) + offset(z)", weights = "w"),
  model("y ~ x + z", where = "x > 3"), model("y ~ x + h", where = 'g != "red" & z < 2'),
  model("y ~ x + g", exclude = c(1, 7, 36)),
  model("y_gaps ~ x", weights = "w", where = "u < 2", exclude = 2),
  # What tests the layout: few degrees of freedom, and extreme scales
  model("y ~ x", exclude = 7:36), model("y ~ x + z + u + w + Sepal.Length + g", exclude = 13:36),
  model("y ~ x", exclude = 5:36, weights = "w"),
  model("y ~ tiny"), model("huge ~ x + z"), model("tiny ~ huge"), model("tight ~ x + z"),
  model("z ~ u")
)

printed <- function(x) sub(" +$", "", capture.output(print(x)))
rows_of <- function(table) {
  list(term = I(trimws(rownames(table))), df = I(table$Df), ss = I(table[["Sum Sq"]]),
       f = I(table[["F value"]]), p = I(table[["Pr(>F)"]]), text = printed(table))
}

record <- function(m) {
  data <- if (is.null(m$only)) d else d[m$only]
  for (name in m$factors) data[[name]] <- factor(data[[name]])
  value <- function(text) eval(str2lang(text), data)
  weights <- if (!is.null(m$weights)) value(m$weights)
  keep <- !seq_len(n) %in% m$exclude
  if (!is.null(m$where)) keep <- keep & value(m$where)
  if (!is.null(weights)) keep <- keep & weights > 0  # goodfit drops these rows outright
  fit <- do.call(lm, list(as.formula(m$r), data, weights = weights, subset = keep))
  s <- summary(fit)

  # R's own R² and F depend on how the intercept is spelled, and mishandle an offset.
  # These are the same comparisons made explicitly, with R's fits of the smaller models.
  frame <- model.frame(fit)
  left <- as.numeric(model.response(frame))
  mean_only <- lm(left ~ 1, weights = weights(fit))
  spans_constant <- max(abs(qr.resid(qr(model.matrix(fit)), rep(1, nobs(fit))))) < 1e-9
  null <- lm(if (spans_constant) left ~ 1 else left ~ 0,
             weights = weights(fit), offset = model.offset(frame))
  df_model <- df.residual(null) - df.residual(fit)
  f <- (deviance(null) - deviance(fit)) / df_model / s$sigma^2
  as_r <- attr(terms(fit), "intercept") == 1 && is.null(fit$offset)

  table <- matrix(NA, length(coef(fit)), 4)
  table[!s$aliased, ] <- coef(s)
  limits <- confint(fit)
  ahead <- if (is.null(m$where)) new else new[eval(str2lang(m$where), new), ]
  for (name in m$factors) ahead[[name]] <- factor(ahead[[name]], levels(data[[name]]))
  ahead_weights <- if (is.null(m$weights)) 1 else eval(str2lang(m$weights), ahead)
  interval <- function(kind, level) {
    as.list(data.frame(suppressWarnings(
      predict(fit, ahead, interval = kind, level = level, weights = ahead_weights)
    )))
  }
  text <- printed(s)
  exact_rows <- any(hatvalues(fit) > 1 - 1e-9)
  list(
    formula = m$formula, only = m$only,
    options = list(weights = m$weights, where = m$where,
                   exclude = if (!is.null(m$exclude)) I(m$exclude)),
    response = names(frame)[1], spans_constant = spans_constant, summary_as_r = as_r,
    numbers = list(
      n = nobs(fit), n_dropped = length(fit$na.action), df_resid = df.residual(fit),
      df_model = df_model, rse = s$sigma, rmse = sqrt(deviance(fit) / sum(
        if (is.null(weights)) nobs(fit) else weights(fit))),
      ss_res = deviance(fit), ss_tot = deviance(mean_only),
      ss_reg = sum((fitted(fit) - coef(mean_only))^2 * if (is.null(weights)) 1 else weights(fit)),
      r2 = if (as_r) s$r.squared else 1 - deviance(fit) / deviance(mean_only),
      adj_r2 = if (as_r) s$adj.r.squared else 1 - (s$sigma / sigma(mean_only))^2,
      r2_uncentered = if (!spans_constant) s$r.squared else NA,
      adj_r2_uncentered = if (!spans_constant) s$adj.r.squared else NA,
      f = if (df_model) f else NA,
      f_p = if (df_model) pf(f, df_model, df.residual(fit), lower.tail = FALSE) else NA,
      aic = AIC(fit), bic = BIC(fit)
    ),
    coefficients = lapply(list(
      term = names(coef(fit)), estimate = table[, 1], std_error = table[, 2], t = table[, 3],
      p = table[, 4], ci_low = limits[, 1], ci_high = limits[, 2]
    ), function(column) I(unname(column))),
    residual_quantiles = unname(quantile(s$residuals)),
    text = text[grep("Residuals:", text)[1]:(length(text) - 1)],
    anova = rows_of(anova(fit)),
    # car refuses redundant columns, and a residual sum of squares under 1.5e-8.
    anova2 = if (df_model && !any(s$aliased) && deviance(fit) > 1e-7) rows_of(Anova(fit, type = 2)),
    row_numbers = as.integer(rownames(frame)),
    every_fourth_row = lapply(list(
      observed = left, fitted = fitted(fit), residual = resid(fit), std_residual = rstandard(fit),
      leverage = hatvalues(fit), cooks_d = cooks.distance(fit)
    ), function(column) I(as.numeric(column)[seq(1, nobs(fit), 4)])),
    new_rows = I(match(rownames(ahead), rownames(new))),
    confidence = interval("confidence", 0.95), prediction = interval("prediction", 0.9),
    robust = if (!exact_rows) sapply(c("HC0", "HC1", "HC2", "HC3"), simplify = FALSE,
                                     function(kind) I(unname(sqrt(diag(vcovHC(fit, kind))))))
  )
}

# Vectors of many sizes and scales, and how R's formatters print them.
formats <- lapply(1:120, function(i) {
  values <- signif(rnorm(sample(5, 1)) * 10^(sample(-9:9, 1) + sample(0:2, 1) * rnorm(1)),
                   sample(c(2, 9), 1))
  values <- values * 10^sample(0:3, length(values), TRUE)
  p <- signif(10^-rexp(length(values), sample(c(1, 0.3, 0.08), 1)), 7)
  digits <- sample(3:5, 1)
  list(values = I(values), p = I(p), digits = digits, format = I(format(values, digits = digits)),
       zapped = I(format(zapsmall(values, digits), digits = digits)),
       alone = I(formatC(values, digits = digits)), pval = I(format.pval(p, digits)))
})

json <- function(x, digits = 13) {
  toJSON(x, auto_unbox = TRUE, digits = I(digits), na = "null", null = "null")
}
lines <- function(items, ...) paste0("[\n", paste(sapply(items, json, ...), collapse = ",\n"), "\n]")
new$size <- as.character(new$size)
writeLines(paste0(
  '{"made_by": ', json(R.version.string), ',\n"data": ', json(columns),
  ',\n"declared": ', json(declared), ',\n"new": ', json(as.list(new)),
  ',\n"formats": ', lines(formats), ',\n"models": ', lines(lapply(models, record)), "}"
), "linear.json")
