# Prints src/rocaudit/qualification/time_to_event.toml. Run in this folder.
# Estimates and standard errors are the packages'. rocaudit's own intervals are worked out from them by their formulas.
suppressMessages({library(survival); library(prodlim); library(riskRegression)})
z <- qnorm(0.975)
check <- function(metric, method = NULL, versus = NULL, derived = FALSE, ...) {
  text <- c(metric = metric, method = method, versus = versus, sapply(list(...), sprintf, fmt = "%.8f"),
            note = if (derived) "Derived from the packages’ results by the method’s formula.")
  cat("    { ", paste0(names(text), ' = "', text, '"', collapse = ", "), " },\n", sep = "")
}
beta_limits <- function(m, se, h) sapply(0:1, function(end) {
  centre <- (m + h * end) / (1 + h); spread <- (se^2 + (h * (end - m))^2 / (1 + h)) / ((1 + h) * (1 + 2 * h))
  size <- centre * (1 - centre) / spread - 1
  qbeta(c(0.025, 0.975)[end + 1], centre * size, (1 - centre) * size)
})
recovered_p <- function(gap, reach) 2 * pnorm(-z * abs(gap) / if (gap > 0) reach[1] else reach[2])
cat("# Written by tests/reference/survival/qualification.R.\n")
for (k in list(list("survival_ties.csv", 24, "tied times", ""), list("survival_competing.csv", 36, "a competing event", ", competing = [2]"))) {
  d <- head(read.csv(k[[1]]), 72); t <- k[[2]]; n <- nrow(d); d$id <- 1:n; competing <- any(d$status == 2)
  cat('\n[[examples]]\ntitle = "A time to event, with ', k[[3]], '"\ncites = ["r_risk_regression", "r_survival"]\n',
      'about = "72 simulated rows, with events and censoring at the same times. The values are those of the two R packages."\ntable = """\n', sep = "")
  write.csv(d[1:4], row.names = FALSE, quote = FALSE)
  cat('"""\nplan.data = { label = "status", time = "time", horizon = ', t, k[[4]],
      ' }\nplan.models = [{ score = "risk_a" }, { score = "risk_b" }]\nchecks = [\n', sep = "")
  fit <- summary(survfit(Surv(time, factor(status, 0:2)) ~ 1, d), times = t)
  risk <- fit$pstate[2]; error <- fit$std.err[2]; step <- fit$pstate[1] / sum(d$time > t)
  case <- d$status == 1 & d$time <= t; events <- sum(case); controls <- sum(d$time > t | d$status == 2)
  s <- Score(list(a = d$risk_a, b = d$risk_b, flat = rep(risk, n)), Hist(time, status) ~ 1, data = d, times = t, cause = 1,
             summary = "ipa", cens.model = "km")
  check("observed_risk\", model = \"", value = risk, std_error = error)

  auc <- s$AUC$score[model %in% c("a", "b")]; gap <- s$AUC$contrasts[model == "b" & reference == "a"]
  ends <- sapply(1:2, function(i) with(auc[i], range(beta_limits(AUC, se, step / 2 / min(risk, 1 - risk)),
                                                    plogis(qlogis(AUC) + c(-z, z) * se / (AUC * (1 - AUC))))))
  with(auc[1], check("auc", "survival_wald", value = AUC, std_error = se, lower = lower, upper = upper))
  check("auc", "survival_logit", derived = TRUE, lower = ends[1, 1], upper = ends[2, 1])
  with(gap, check("auc_difference", "survival_wald", "risk_b", value = -delta.AUC, std_error = se, p_value = p))
  r <- (sum(auc$se^2) - gap$se^2) / (2 * prod(auc$se)); a <- abs(ends[, 1] - auc$AUC[1]); b <- rev(abs(ends[, 2] - auc$AUC[2]))
  reach <- sqrt(a^2 + b^2 - 2 * r * a * b); apart <- -gap$delta.AUC
  check("auc_difference", "survival_mover", "risk_b", TRUE, lower = apart - reach[1], upper = apart + reach[2], p_value = recovered_p(apart, reach))

  own <- s$Brier$score[model == "a"]; flat <- s$Brier$score[model == "flat"]; ratio <- own$Brier / flat$Brier
  shared <- (own$se^2 + flat$se^2 - s$Brier$contrasts[model == "flat" & reference == "a"]$se^2) / 2
  factor <- exp(qt(0.975, min(events, controls) / 4) * sqrt((own$se / own$Brier)^2 + (flat$se / flat$Brier)^2 - 2 * shared / (own$Brier * flat$Brier)))
  check("brier", value = own$Brier, std_error = own$se)
  check("scaled_brier", "survival_log_ratio", derived = TRUE, value = own$IPA, lower = 1 - ratio * factor, upper = 1 - ratio / factor)

  concord <- function(name, d, ...) with(concordance(Surv(time, status == 1) ~ risk_a, d, reverse = TRUE, ymax = t, ...),
                                         check(name, value = concordance, std_error = sqrt(var)))
  concord("c_harrell", d); concord("c_uno", d, timewt = "n/G2")
  if (competing) concord("c_wolbers", transform(d, time = ifelse(status == 2, 2 * max(time), time)))

  oe <- risk / mean(d$risk_a); ends <- beta_limits(risk, error, step) / mean(d$risk_a); metric <- "observed_over_expected"
  check(metric, "survival_beta", derived = TRUE, value = oe, lower = ends[1], upper = ends[2], p_value = recovered_p(oe - 1, abs(ends - oe)))
  check(metric, "survival_log", derived = TRUE, lower = oe * exp(-z * error / risk), upper = oe * exp(z * error / risk))
  check(metric, "mclernon", derived = TRUE, lower = oe * exp(-z / sqrt(events)), upper = oe * exp(z / sqrt(events)))

  cut <- transform(d, x = log(-log(1 - risk_a)), status = status * (time <= t), time = pmin(time, t))
  long <- if (competing) finegray(Surv(time, factor(status, 0:2)) ~ x + id, cut, etype = "1") else
    with(cut, data.frame(x, id, fgstart = 0, fgstop = time, fgstatus = status, fgwt = 1))
  line <- coxph(Surv(fgstart, fgstop, fgstatus) ~ x, long, weights = fgwt, robust = FALSE, eps = 1e-11, model = TRUE)
  slope <- function(method, se, df, derived) check("calibration_slope", method, derived = derived, value = coef(line),
    lower = coef(line) - qt(0.975, df) * se, upper = coef(line) + qt(0.975, df) * se, p_value = 2 * pt(-abs(coef(line) - 1) / se, df))
  slope(if (competing) "fine_gray" else "cox", sqrt(line$var[1]), Inf, FALSE)
  slope("hazards_sandwich", sqrt(max(line$var, sum(resid(line, "dfbeta", collapse = long$id, weighted = TRUE)^2))), events - 1, TRUE)

  followed <- with(prodlim(Hist(time, status != 0) ~ 1, d, reverse = TRUE), stepfun(time, c(1, surv)))
  w <- ifelse(d$time > t, 1 / followed(t), (d$status > 0) / followed(pmin(d$time, t) - 1e-6))
  p <- d$risk_a; x <- cut$x - weighted.mean(cut$x, p * (1 - p)); heavy <- function(rows) weighted.mean(w[rows], w[rows])
  score <- sum(w * (case - p) * x) / sqrt(sum(x^2 * p * (1 - p) * ((1 - p) * heavy(case) + p * heavy(!case))))
  check("calibration_trend", "survival_score", derived = TRUE, p_value = 2 * pnorm(-abs(score)))
  cat("]\n")
}
cat('\n[references]\n')
for (p in list(c("r_survival", "Therneau TM", "survival"), c("r_risk_regression", "Gerds TA and others", "riskRegression")))
  cat(p[1], ' = "', p[2], '. The R package ', p[3], ', version ', packageDescription(p[3])$Version, '. Values are rounded to eight decimals."\n', sep = "")
