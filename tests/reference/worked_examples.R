# The expected values of qualification/further_examples.toml and test_named_bounds.py, and the steps of
# docs/worked-examples.md. Run it from the repository's root. It needs the packages pROC and survey.
suppressMessages({library(pROC); library(survey)})

z <- qnorm(0.975)
show <- function(name, ...) cat(name, sprintf("%.6f", c(...)), "\n")
rows <- function(name) {
  d <- read.csv(file.path("src/rocaudit/qualification/tables", paste0(name, ".csv")))
  if (name == "weights") d else d[rep(seq_len(nrow(d)), d[[ncol(d)]]), ]
}
curve <- function(truth, score) roc(truth, score, levels = 0:1, direction = "<")
root <- function(f, from, to) uniroot(f, c(from, to), tol = 1e-13)$root
exact <- function(hits, n) c(qbeta(0.025, hits, n - hits + 1), qbeta(0.975, hits + 1, n - hits))
logit <- function(a, v, q = z) plogis(qlogis(a) + c(-q, q) * sqrt(v) / (a * (1 - a)))
one_more <- function(name, theta, v, h) {
  m <- (theta + h * 0:1) / (1 + h)
  s <- (v + h^2 * (0:1 - theta)^2 / (1 + h)) / ((1 + h) * (1 + 2 * h))
  k <- m * (1 - m) / s - 1
  show(paste0(name, "_shapes"), m[1] * k[1], (1 - m[1]) * k[1], m[2] * k[2], (1 - m[2]) * k[2])
  qbeta(c(0.025, 0.975), m * k, (1 - m) * k)
}
# Each argument is a value with its two limits. The result is the difference's limits and the p-value that they imply.
mover <- function(x, y, r) {
  reach <- function(a, b) sqrt(a^2 + b^2 - 2 * r * a * b)
  d <- x[1] - y[1]
  down <- reach(x[1] - x[2], y[3] - y[1])
  c(d - down, d + reach(x[3] - x[1], y[1] - y[2]), 2 * pnorm(-z * d / down))
}
hanley <- function(a, few, many) (a * (1 - a) + (few - 1) * (a / (2 - a) - a^2) + (many - 1) * (2 * a^2 / (1 + a) - a^2)) / (few * many)
newcombe <- function(a, m, n) a * (1 - a) * (1 + ((m + n) / 2 - 1) * ((1 - a) / (2 - a) + a / (1 + a))) / (m * n)
# Tango's statistic, with the constrained maximum of the likelihood found numerically.
tango <- function(b, c, n, side, q = z) {
  statistic <- function(d) {
    p <- root(function(p) b / (p + d) + c / p - 2 * (n - b - c) / (1 - 2 * p - d), max(0, -d) + 1e-12, (1 - d) / 2 - 1e-12)
    (b - c - n * d) / sqrt(n * (2 * p + d * (1 - d)))
  }
  root(function(d) statistic(d) + side * q, -0.9, 0.9)
}

## Two models on independent rows
d <- rows("two_models")
new <- curve(d$truth, d$new); old <- curve(d$truth, d$old)
a <- c(auc(new), auc(old)); v <- c(var(new), var(old)); r <- cov(new, old) / sqrt(prod(v))
show("aucs", a, sqrt(v), r)
show("delong_logit", logit(a[1], v[1]), logit(a[2], v[2]))
paired <- roc.test(new, old)
show("delong", paired$conf.int, paired$p.value)
placed <- sapply(list(new, old), function(x) rowMeans(outer(x$cases, x$controls, function(p, q) (p > q) + (p == q) / 2)))
total <- sum(v) - 2 * cov(new, old)
share <- var(placed[, 1] - placed[, 2]) / 50 / total
df <- 1 / (share^2 / 49 + (1 - share)^2 / 99)
carried <- v * (mean(a) * (1 - mean(a)) / (a * (1 - a)))^2
capped <- pmin(carried, pmax(v, hanley(mean(a), 50, 100)))
equal <- max(total, sum(capped) - 2 * r * sqrt(prod(capped)))
show("mover_steps", sqrt(carried), sqrt(hanley(mean(a), 50, 100)), sqrt(equal), sqrt(total), share, df)
show("mover", mover(c(a[1], logit(a[1], v[1])), c(a[2], logit(a[2], v[2])), r)[1:2], 2 * pt(-(a[1] - a[2]) / sqrt(equal), df))
critical <- root(function(x) 2 * sum((-1)^(0:99) * exp(-2 * (1:100)^2 * x^2)) - 0.05, 1, 2)
gap <- function(theta) abs(0.6 - theta) - critical * sqrt((1 - theta^2) * (1 / 50 + 1 / 100))
show("kolmogorov_score", root(gap, 0, 0.6), root(gap, 0.6, 1), critical)
v <- var(rep(c(0.5, 0), c(30, 20))) / 50 + var(rep(c(-3, 0), c(10, 90))) / 100
widened <- v * (qt(0.975, 49) / z)^2
show("partial_steps", auc(new, partial.auc = c(1, 0.9)), v, widened, 0.21 / widened)
show("influence_beta", one_more("partial", 0.3, widened, 1 / min(10, 0.21 / widened)) / 10)
q <- qnorm(1 - 0.0125); angle <- 0:24 * pi / 24
hits <- ifelse(0.75 + q * cos(angle) * sqrt(0.75 * 0.25 / 100) > 0.7, 30, 45)
show("threshold_profile", min(qbeta(pnorm(-q * sin(angle)), hits, 51 - hits)), max(qbeta(pnorm(q * sin(angle)), hits + 1, 50 - hits)))
top <- exact(45, 50); bottom <- exact(30, 100)
show("exact_parts", top, bottom)
show("mover_exact",
     root(function(R) 0.9 - 0.3 * R - sqrt((0.9 - top[1])^2 + R^2 * (bottom[2] - 0.3)^2), 0, 3),
     root(function(R) 0.9 - 0.3 * R + sqrt((top[2] - 0.9)^2 + R^2 * (0.3 - bottom[1])^2), 3, 30))
show("mercaldo", plogis(log(0.7 * 0.05 / (0.25 * 0.95)) + c(0, -z, z) * sqrt(0.3 / (0.7 * 50) + 0.75 / (0.25 * 100))))
# Kappa's variance as Fleiss, Cohen and Everitt give it.
p <- prop.table(table(d$truth, d$old)); row <- rowSums(p); column <- colSums(p)
chance <- sum(row * column); kappa <- (sum(diag(p)) - chance) / (1 - chance)
v <- (sum(p * (diag(2) - outer(column, row, "+") * (1 - kappa))^2) - (kappa - chance * (1 - kappa))^2) / (150 * (1 - chance)^2)
show("delta_fisher", kappa, sqrt(v), tanh(atanh(kappa) + c(-z, z) * sqrt(v) / (1 - kappa^2)))
show("tango", tango(12, 2, 50, -1), tango(12, 2, 50, 1), binom.test(12, 14)$p.value)
for (alpha in c(0.025, 0.05, 0.0125)) {
  level <- 1 - 2 * alpha
  show(paste0("wilson_", alpha), prop.test(45, 50, conf.level = level, correct = FALSE)$conf.int)
  show(paste0("clopper_pearson_", alpha), binom.test(45, 50, conf.level = level)$conf.int)
  show(paste0("delong_", alpha), ci.auc(new, conf.level = level)[c(1, 3)])
  show(paste0("delong_difference_", alpha), roc.test(new, old, conf.level = level)$conf.int)
  show(paste0("tango_", alpha), sapply(c(-1, 1), function(side) tango(12, 2, 50, side, qnorm(1 - alpha))))
}

## Subgroups
d <- rows("subgroups")
few <- with(d[d$group == "a", ], curve(truth, test)); many <- with(d[d$group == "b", ], curve(truth, test))
a <- c(auc(few), auc(many)); v <- c(var(few), var(many))
show("level_aucs", a, sqrt(v))
score <- c(root(function(t) (a[1] - t)^2 - z^2 * hanley(t, 20, 40), 0.5, a[1]), root(function(t) (a[1] - t)^2 - z^2 * newcombe(t, 20, 40), a[1], 1 - 1e-9))
trials <- 4 * 20 * 40 / 60
two_level <- 1 - qbeta(0.05, trials * 0.075, trials * 0.925 + 1)
widest <- range(logit(a[1], v[1]), score, two_level)
show("few_steps", logit(a[1], v[1]), score, two_level)
show("delong_logit_newcombe", widest)
show("newcombe", root(function(t) (1 - t)^2 - z^2 * hanley(t, 10, 20), 0.5, 1 - 1e-6))
show("mover_levels", mover(c(a[1], widest), c(a[2], logit(a[2], v[2])), 0), logit(a[2], v[2]))
show("delong_unpaired", roc.test(few, many, paired = FALSE)$p.value)
floor <- newcombe(a, c(20, 30), 40); allowance <- (qt(0.975, c(60, 70) / 4 - 1) / z)^2
statistic <- diff(qlogis(a))^2 / sum(pmax(v, floor) * allowance / (a * (1 - a))^2)
show("heterogeneity", statistic, pchisq(statistic, 1, lower.tail = FALSE), sqrt(floor), allowance)
ill <- d[d$truth == 1, ]
tails <- sapply(c("a", "b", "c"), function(g) min(sapply(c("less", "greater"), function(side) fisher.test(ill$group == g, ill$test, alternative = side)$p.value)))
show("fisher_levels", 6 * min(tails), tails)

## Subjects, and weights
d <- rows("subjects"); ill <- d[d$truth == 1, ]
sample <- svydesign(~patient, weights = ~1, data = ill)
v <- vcov(svymean(~first, sample))[1]
show("added_unit", one_more("subjects", 0.9, v, 0.85 / 40), sqrt(v))
show("korn_graubard", confint(svyciprop(~first, sample, method = "beta")))
beta <- one_more("subjects_auc", 0.95, v / 4, 0.5 / 40)
show("logit_added_unit", range(beta, logit(0.95, v / 4)), beta, logit(0.95, v / 4))
show("obuchowski", 0.95 + c(-z, z) * sqrt(v / 4))
v <- vcov(svymean(~ I(first - second), sample))[1]
show("obuchowski_difference", 0.05 + c(-z, z) * sqrt(v / 4), 2 * pnorm(-0.05 / sqrt(v / 4)))
size <- (0.14 + 0.85 / 40) / (v + (0.85 / 40)^2)
b <- 20 * size / 160; c <- 4 * size / 160; half <- size / 320
show("tango_effective", tango(b, c + half, size + half, -1), tango(b + half, c, size + half, 1), 2 * pnorm(-(b - c - half) / sqrt(b + c + half)))
show("tango_steps", v, size, b, c, half)
sample <- svydesign(~1, weights = ~weight, data = rows("weights"))
v <- vcov(svymean(~test, sample))[1]
show("weighted", one_more("weighted", 0.78, v, 0.85 * 3 / 50), sqrt(v))
show("weighted_korn_graubard", confint(svyciprop(~test, sample, method = "beta")))

## Sites
ill <- subset(rows("sites"), truth == 1)
s <- as.vector(table(ill$site)) / 200; u <- tapply(ill$test - 0.9, ill$site, sum) / 200
v <- sum(u^2 / (1 - s)); independent <- 0.9 * 0.1 / 200
b <- s^2 / (1 - s); df <- 1 / (sum(s^2) + sum(b)^2 - sum(b^2))
at_sites <- function(name, theta, v, independent, unit, prior) {
  moderated <- (df * v + prior * 2 * independent) / (df + prior)
  h <- unit + 0.75 * (sqrt(moderated) - sqrt(independent)); factor <- (qt(0.975, df + prior) / z)^2
  show(paste0(name, "_steps"), v, df, 1000 * moderated, h, factor, logit(theta, moderated))
  list(beta = one_more(name, theta, moderated * factor, h * factor), logit = logit(theta, moderated))
}
show("site_cr2", at_sites("sites", 0.9, v, independent, 1 / 200, 600 / 200)$beta)
limits <- at_sites("sites_auc", 0.95, v / 4, independent / 4, 0.5 / 200, 100 / 200)
show("logit_site_cr2", range(limits), limits$beta)

## Calibration
d <- rows("portfolio"); d$x <- qlogis(d$pd)
precise <- glm.control(epsilon = 1e-14)
wald <- function(value, se, ideal, df = Inf) c(value, value + c(-1, 1) * qt(0.975, df) * se, 2 * pt(-abs(value - ideal) / se, df), se)
slope <- glm(default ~ x, binomial, data = d, control = precise)
show("logistic_wald", wald(coef(slope)[2], sqrt(vcov(slope)[2, 2]), 1))
intercept <- glm(default ~ offset(x), binomial, data = d, control = precise)
information <- 1 / vcov(intercept)[1]; squares <- sum((d$default - fitted(intercept))^2)
show("logistic_sandwich", wald(coef(intercept), sqrt(200 / 199 * max(information, squares)) / information, 0, 39), information, squares)
loss <- (d$default - d$pd)^2
show("bounded_mean", mean(loss), one_more("brier", mean(loss), var(loss) * 199 / 200^2, 1 / 200), sqrt(var(loss) * 199 / 200^2))
excess <- sum((d$default - d$pd) * (1 - 2 * d$pd)); spread <- sum((1 - 2 * d$pd)^2 * d$pd * (1 - d$pd))
statistic <- excess / sqrt(spread)
show("spiegelhalter", statistic, 2 * pnorm(-statistic), excess, spread)
show("spiegelhalter_design", statistic * sqrt(199 / 200), 2 * pt(-statistic * sqrt(199 / 200), 39))
n <- c(100, 60, 40); defaults <- c(14, 6, 20); pd <- c(0.1, 0.2, 0.4)
statistic <- sum(mapply(function(k, n, p) prop.test(k, n, p, correct = FALSE)$statistic, defaults, n, pd))
show("chi_square", statistic, pchisq(statistic, 3, lower.tail = FALSE))

## Credit
show("jeffreys", qbeta(c(0.025, 0.975), 14.5, 86.5), pbeta(0.1, 14.5, 86.5))
show("binomial", binom.test(14, 100)$conf.int, binom.test(14, 100, 0.1, "greater")$p.value)
show("fisher_grades", fisher.test(cbind(c(14, 6), c(86, 54)), alternative = "greater")$p.value)
grades <- curve(d$default, d$pd)
show("initial_auc", logit(auc(grades), var(grades)) - 0.75, pnorm((auc(grades) - 0.75) / sqrt(var(grades))), auc(grades), sqrt(var(grades)))
baseline <- c(120, 100, 80); now <- n / 200; then <- baseline / 300
psi <- sum((now - then) * log(now / then))
show("psi", psi, pchisq(psi / (1 / 200 + 1 / 300), 2, lower.tail = FALSE))
show("equal_shares", chisq.test(rbind(n, baseline))$p.value)
cv <- function(share) sqrt(3 * sum((share - 1 / 3)^2))
show("concentration", pnorm(-sqrt(2) * (cv(now) - cv(then)) / sqrt(cv(now)^2 * (0.5 + cv(now)^2))))
pairs <- function(counts) {
  n <- sum(counts); two <- sum((counts / n)^2); three <- sum((counts / n)^3)
  c(sum(choose(counts, 2)) / choose(n, 2), (4 * (n - 2) * (three - two^2) + 2 * two * (1 - two)) / (n * (n - 1)))
}
# In a portfolio of 5, 3 and 2 borrowers, the test that allows for their number is the one that decides.
small <- pairs(c(5, 3, 2)); initial <- pairs(baseline)
show("concentration_sampled", pnorm((initial[1] - small[1]) / sqrt(initial[2] + small[2])), small[1], sqrt(small[2]), initial[1], sqrt(initial[2]))
statistic <- (0.08 - 0.18) / sqrt((0.18 * 0.82 + 0.08 * 0.92 + 2 * 0.18 * 0.08) / 100)
show("migration_z", statistic, pnorm(statistic))
show("migration_exact", 6 * binom.test(18, 26, alternative = "greater")$p.value)

given <- function(x) pnorm((qnorm(0.02) - sqrt(0.12) * x) / sqrt(0.88))
show("vasicek", integrate(function(x) pbinom(10, 100, given(x), lower.tail = FALSE) * dnorm(x), -Inf, Inf, rel.tol = 1e-12)$value)
statistic <- t.test(c(1, 4, 2, 3, 11) / 100, mu = 0.02)$statistic
show("normal", statistic, pnorm(-statistic))
show("pluto_tasche", binom.test(26, 100, alternative = "less")$conf.int[2])

## Ratios of rates, against 80 of 100
# Koopman's interval inverts Pearson's test, with the constrained maximum of the likelihood found numerically.
koopman <- function(hits, n) {
  pearson <- function(R) {
    p <- root(function(p) (hits + 80) / p - (n - hits) * R / (1 - R * p) - 20 / (1 - p), 1e-9, min(1, 1 / R) - 1e-9)
    (hits - n * R * p)^2 / (n * R * p * (1 - R * p)) + (80 - 100 * p)^2 / (100 * p * (1 - p)) - z^2
  }
  c(root(pearson, 0.01, hits / n / 0.8), root(pearson, hits / n / 0.8, 5))
}
ratio <- function(x, y) c(
  root(function(R) x[1] - R * y[1] - sqrt((x[1] - x[2])^2 + R^2 * (y[3] - y[1])^2), 0, x[1] / y[1]),
  root(function(R) x[1] - R * y[1] + sqrt((x[3] - x[1])^2 + R^2 * (y[1] - y[2])^2), x[1] / y[1], 5))
show("koopman", koopman(60, 100))
recovered <- ratio(c(0.25, exact(5, 20)), c(0.8, exact(80, 100)))[1]
show("score_ratio_sparse", min(recovered, koopman(5, 20)[1]), koopman(5, 20)[2], koopman(5, 20)[1], exact(5, 20)[1], exact(80, 100)[2])
rates <- lapply(c(0.6, 0.8), function(p) c(p, one_more("rate", p, p * (1 - p) / 99, 0.85 / 100)))
show("mover_ratio", ratio(rates[[1]], rates[[2]]), unlist(rates))

## The bootstrap's exact distribution: a binomial count of the positives that only the first model detects, over 60
below <- function(k) pbinom(k, 30, 1 / 6)
show("bootstrap_cumulative", below(c(0, 1, 2, 8, 9, 10)))
show("bootstrap_percentile", qbinom(c(0.025, 0.975), 30, 1 / 6) / 60, 2 * below(0))
bias <- qnorm((below(4) + below(5)) / 2)
influence <- rep(1:0, c(5, 25)) - 1 / 6
acceleration <- sum(influence^3) / (6 * sum(influence^2)^1.5)
shares <- pnorm(bias + (bias + c(-z, z)) / (1 - acceleration * (bias + c(-z, z))))
show("bootstrap_bca", qbinom(shares, 30, 1 / 6) / 60, shares, bias, acceleration)

## The mean of three classes' sensitivities, whose bootstrap covariance is a sum over the class sizes that can be drawn
d <- rows("classes")
inverse <- sapply(table(d$truth), function(size) weighted.mean(1 / 1:120, dbinom(1:120, 120, size / 120)))
right <- split(data.frame(d$first == d$truth, d$second == d$truth) + 0, d$truth)
covariance <- Reduce(`+`, Map(function(x, e) cov.wt(x, method = "ML")$cov * e, right, inverse)) / 9
means <- rowMeans(sapply(right, colMeans))
sizes <- means * (1 - means) / diag(covariance) * (z / qt(0.975, 119))^2
first <- exact(means[1] * sizes[1], sizes[1]); second <- exact(means[2] * sizes[2], sizes[2])
show("class_steps", inverse, means, sqrt(diag(covariance)), cov2cor(covariance)[1, 2], sizes)
show("bootstrap_effective", first, second)
show("bootstrap_mover", mover(c(means[1], first), c(means[2], second), cov2cor(covariance)[1, 2]))
