# Rscript compare_options.R > compare_options.json
d <- Puromycin
shared <- rate ~ Vm * conc / (K + conc)
apart <- rate ~ Vm[state] * conc / (K + conc)
control <- nls.control(tol = 1e-7, maxiter = 500)
one <- function(w) { d$w <- w; nls(shared, d, list(Vm = 200, K = 0.05), control, weights = w) }
two <- function(w) { d$w <- w; nls(apart, d, list(Vm = c(200, 160), K = 0.05), control, weights = w) }
held <- nls(rate ~ Vm * conc / (0.1 + conc), d, list(Vm = 200), control)
equal <- rep(1, nrow(d))
settle <- function(fit) { w <- equal; for (i in 1:60) w <- 1 / c(fitted(fit(w)))^2; w }
line <- function(w) { d$w <- w; lm(rate ~ log(conc), d, weights = w) }
lines <- function(w) { d$w <- w; lm(rate ~ log(conc) + state, d, weights = w) }
f <- function(a, b) { t <- anova(a, b); t[2, ncol(t) - 1] }
w <- settle(two); v <- settle(lines)
values <- c(
  vary = f(one(equal), two(equal)), fixed = f(held, one(equal)),
  fitted_curve = f(one(w), two(w)), fitted_line = f(line(v), lines(v)),
  sigma = (deviance(one(equal)) - deviance(two(equal))) / 100
)
cat("{", paste(sprintf('"%s": %.10g', names(values), values), collapse = ", "), "}\n", sep = "")
