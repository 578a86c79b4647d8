# Records R's answers for comparing, sharing out R², groups, cross-validation and the interval.
#
#   Rscript tests/reference/record_measures.R > tests/reference/measures.json

set.seed(11)
n <- 60
d <- data.frame(
  a = round(rnorm(n, 10, 2), 3), c = round(runif(n, 1, 5), 3),
  g = rep(c("p", "q", "r"), length.out = n), site = rep(c("east", "north", "west"), each = n / 3),
  w = round(runif(n, 0.5, 3), 2)
)
d$b <- round(0.6 * d$a + rnorm(n), 3)
d$y <- round(2 + d$a - 0.7 * d$b + 0.4 * d$c^2 + (d$g == "q") + rnorm(n, sd = 1.5), 3)
d$decay <- round(8 * exp(-0.9 * d$c) + 0.5 + rnorm(n, sd = 0.1), 3)
# The folds that goodfit deals for 60 rows, k = 5 and seed 0. A test confirms them.
d$fold <- as.integer(strsplit("332402424312244323411110010323100144322304323011102400420341", "")[[1]])

fitted_to <- function(model, rows, weighted) {
  rows$weight <- if (weighted) rows$w else 1
  lm(as.formula(model), rows, weights = weight)
}
case <- function(weighted, ...) list(weighted = weighted, ...)

nested <- function(small, large, weighted = FALSE) {
  table <- anova(fitted_to(small, d, weighted), fitted_to(large, d, weighted))
  case(weighted, small = small, large = large, df = table$Df[2], f = table$F[2], p = table$`Pr(>F)`[2])
}

orders <- function(items) {
  if (length(items) == 1) return(list(items))
  unlist(lapply(items, function(first) {
    lapply(orders(setdiff(items, first)), function(rest) c(first, rest))
  }), recursive = FALSE)
}

shares <- function(terms, weighted = FALSE) {
  r2 <- function(chosen) {
    summary(fitted_to(paste("y ~", paste(c("1", chosen), collapse = " + ")), d, weighted))$r.squared
  }
  gains <- sapply(orders(terms), function(order) {
    steps <- diff(c(0, sapply(seq_along(order), function(k) r2(order[1:k]))))
    steps[match(terms, order)]
  })
  case(weighted, model = paste("y ~", paste(terms, collapse = " + ")), shares = as.list(setNames(rowMeans(gains), terms)))
}

groups <- function(model, weighted = FALSE) {
  rows <- lapply(split(d, d$site), function(part) {
    s <- summary(fitted_to(model, part, weighted))
    list(
      r2 = s$r.squared, adj_r2 = s$adj.r.squared, rse = s$sigma, terms = rownames(coef(s)),
      estimate = coef(s)[, 1], std_error = coef(s)[, 2], p = coef(s)[, 4]
    )
  })
  case(weighted, model = model, rows = rows)
}

pooled <- function(observed, predict_without, weights) {
  predicted <- numeric(n)
  for (k in unique(d$fold)) predicted[d$fold == k] <- predict_without(d[d$fold != k, ], d[d$fold == k, ])
  error <- predicted - observed
  mean_of <- function(values) weighted.mean(values, weights)
  list(
    r2 = 1 - mean_of(error^2) / mean_of((observed - mean_of(observed))^2),
    rmse = sqrt(mean_of(error^2)), mae = mean_of(abs(error)), bias = mean_of(error),
    r = cov.wt(cbind(observed, predicted), weights / sum(weights), cor = TRUE)$cor[1, 2]
  )
}

cross_validated <- function(model, weighted = FALSE) {
  refit <- function(train, test) predict(fitted_to(model, train, weighted), test)
  case(weighted, model = model, score = pooled(d$y, refit, if (weighted) d$w else rep(1, n)))
}

tight <- nls.control(tol = 1e-7, maxiter = 200, nDcentral = TRUE)
decay <- function(rows) nls(decay ~ A * exp(-k * c) + z, rows, list(A = 8, k = 1, z = 0.5), tight)
curves <- anova(nls(decay ~ A * exp(-k * c), d, list(A = 6, k = 0.6), tight), decay(d))

# Fisher's series, term by term.
interval <- function(r2, n, p, level = 0.95) {
  below <- function(rho2) {
    k <- 0:qnbinom(1 - 1e-13, (n - 1) / 2, 1 - rho2)
    sum(dnbinom(k, (n - 1) / 2, 1 - rho2) * pbeta(r2, p / 2 + k, (n - p - 1) / 2))
  }
  limit <- function(chance) {
    if (below(0) <= chance) return(0)
    uniroot(function(rho2) below(rho2) - chance, c(0, 1 - (1 - r2) / 400), tol = 1e-13)$root
  }
  list(r2 = r2, n = n, p = p, level = level, low = limit((1 + level) / 2), high = limit((1 - level) / 2))
}

cat(jsonlite::toJSON(list(
  data = as.list(d),
  nested = list(
    nested("y ~ a", "y ~ a + b"), nested("y ~ a + c", "y ~ a + poly(c, 3) + g", TRUE),
    nested("y ~ 1", "y ~ g * a"), nested("y ~ I(a - b)", "y ~ a + b"),
    nested("y ~ 0 + a", "y ~ a + c"), nested("y ~ b + offset(a)", "y ~ a + b")
  ),
  nested_curves = list(f = curves$`F value`[2], p = curves$`Pr(>F)`[2]),
  shares = list(
    shares(c("a", "b", "c", "g")), shares(c("a", "poly(c, 2)", "site"), TRUE),
    shares(c("a", "b", "I(a + b)", "c"))
  ),
  groups = list(groups("y ~ a + b"), groups("y ~ a * g", TRUE), groups("log(y) ~ c + I(c^2)")),
  cross_validated = list(
    cross_validated("y ~ a + b + c"), cross_validated("y ~ a * g + poly(c, 2)", TRUE),
    cross_validated("y ~ 0 + a + offset(c)")
  ),
  cross_validated_curve = pooled(d$decay, function(train, test) predict(decay(train), test), rep(1, n)),
  intervals = list(
    interval(0.5, 30, 3), interval(0.05, 50, 4), interval(0.001, 40, 6), interval(0.9, 6, 2),
    interval(0.7586, 343, 12, 0.9), interval(0.95, 100, 1, 0.99), interval(0.3, 5000, 5)
  )
), auto_unbox = TRUE, digits = I(16)), "\n")
