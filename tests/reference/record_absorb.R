# Records lm() with indicators, and fixest's standard errors, for tests of absorbed factors.
# Run from this folder: Rscript record_absorb.R. It needs fixest.
library(fixest)
setFixest_notes(FALSE)
set.seed(12)
n <- 240
firm <- c(sample(1:28, n - 2, TRUE), 29, 30) # the last two have a single row
d <- data.frame(firm = firm, state = paste0("s", (firm - 1) %/% 4), year = sample(2001:2008, n, TRUE))
d$shift <- sample(c("day", "late", "night"), n, TRUE)
d$site <- paste0(ifelse(firm <= 14, "north", "south"), sample(1:3, n, TRUE)) # two components
d$born <- 1970 + firm %% 5
d$age <- d$year - d$born
d$g <- sample(c("a", "b", "c"), n, TRUE)
d$wide <- sample(letters[1:11], n, TRUE)
d$size <- round(sqrt(firm), 3)
d$x <- round(rnorm(n) + firm / 10 + 3, 3)
d$z <- round(runif(n, 1, 9), 3)
d$w <- round(runif(n, 0.3, 3), 3)
d$y <- round(20 + d$x - 0.3 * d$z + sin(firm) + (d$year - 2000) / 4 + (d$g == "b") + rnorm(n) * d$z / 4, 3)
d$gappy <- replace(d$firm, c(5, 50, 77), NA)
d$xna <- replace(d$x, c(9, 50), NA)

terms <- c("x", "x + z + g", "x * g", "x * z", "x + I(x^2) + log(z)", "xna + wide", "x + size",
           "x + offset(z)")
absorbs <- list("firm", "gappy", c("firm", "year"), c("state", "firm"), c("firm", "site"),
                c("year", "firm", "shift"), c("firm", "year", "age"))
clusters <- list("firm", "state", "wide", c("firm", "year"))

json <- function(x) {
  if (is.list(x) && !is.null(names(x)))
    return(paste0("{", paste0('"', names(x), '":', sapply(x, json), collapse = ","), "}"))
  if (is.list(x)) return(paste0("[", paste(sapply(x, json), collapse = ",\n"), "]"))
  cells <- if (is.character(x)) paste0('"', x, '"') else sprintf("%.11g", x)
  paste0("[", paste(ifelse(is.na(x), "null", cells), collapse = ","), "]")
}

one <- function(right, absorb, weighted) {
  prior <- if (weighted) d$w
  indicators <- paste0("factor(", absorb, ")", collapse = " + ")
  m <- lm(as.formula(paste("y ~", indicators, "+", right)), d, weights = prior)
  used <- as.integer(names(resid(m)))
  own <- m$assign > length(absorb)
  ww <- if (weighted) prior[used] else rep(1, length(used))
  y <- d$y[used]
  target <- y - if (is.null(m$offset)) 0 else m$offset
  alone <- lm(as.formula(paste("target ~", indicators)), d[used, ], weights = ww)
  table <- anova(m)
  table <- table[!startsWith(rownames(table), "factor("), ]
  some <- c(1:3, length(used))
  case <- list(
    terms = right, absorb = absorb, weighted = as.integer(weighted), names = names(coef(m))[own],
    estimates = coef(m)[own], classical = sqrt(diag(vcov(m)))[own],
    measures = c(nobs(m), m$df.residual, 1 - deviance(m) / sum(ww * (y - weighted.mean(y, ww))^2),
                 1 - deviance(m) / deviance(alone), sigma(m), AIC(m), BIC(m),
                 sum(ww * (fitted(m) - weighted.mean(y, ww))^2)),
    anova = table[["Sum Sq"]], fitted = fitted(m)[some], leverage = hatvalues(m)[some],
    cooks_d = cooks.distance(m)[1:3],
    high = suppressWarnings(predict(m, d[1:3, ], interval = "confidence")[, "upr"])
  )
  f <- feols(as.formula(paste("y ~", right, "|", paste(absorb, collapse = " + "))), d, weights = prior,
             fixef.rm = "none", fixef.tol = 1e-11, fixef.iter = 1e5)
  # fixest sorts interactions' names its own way, and counts no components unless asked.
  errors <- function(...) unname(sqrt(diag(suppressWarnings(vcov(f, ..., vcov_fix = FALSE)))))
  exact <- degrees_freedom(f, "resid", vcov = "iid") == m$df.residual
  case$HC0 <- errors("hetero", ssc = ssc(K.adj = FALSE))
  if (exact) case$HC1 <- errors("hetero")
  for (by in clusters) {
    is_nested <- any(c("firm", "state") %in% by) && !identical(absorb, c("firm", "year", "age"))
    if (exact || is_nested) case[[paste(by, collapse = "+")]] <- suppressWarnings(errors(cluster = by))
  }
  # When the cluster is itself absorbed, fixest looks for no other factor nested in it. Firms are
  # nested in states, so the model without the states is the same one, and there it does look.
  if (identical(absorb, c("state", "firm"))) case$state <- one(right, "firm", weighted)$state
  case
}

cases <- list()
for (right in terms) for (absorb in absorbs) for (weighted in c(FALSE, TRUE))
  cases[[length(cases) + 1]] <- one(right, absorb, weighted)
writeLines(json(list(data = as.list(d), cases = cases)), "absorb.json")
