# Prints the tables and values of the time-to-event examples of `rocaudit qualify`. Run in this folder.
suppressMessages({library(survival); library(prodlim); library(riskRegression)})
say <- function(name, ...) cat(name, sprintf("%.8f", c(...)), "\n")
for (k in list(list("survival_ties.csv", 24), list("survival_competing.csv", 36))) {
  d <- head(read.csv(k[[1]]), 48); t <- k[[2]]
  write.csv(d, row.names = FALSE, quote = FALSE)
  s <- Score(list(a = d$risk_a, b = d$risk_b), Hist(time, status) ~ 1, data = d, times = t, cause = 1,
             summary = "ipa", cens.model = "km", null.model = TRUE)
  with(s$AUC$score[model == "a"], say("auc", AUC, se, lower, upper))
  with(s$AUC$contrasts, say("auc_difference", -delta.AUC, se, p))
  with(s$Brier$score[model == "a"], { say("brier", Brier, se); say("scaled_brier", IPA) })
  concord <- function(name, d, ...) with(concordance(Surv(time, status == 1) ~ risk_a, d, reverse = TRUE, ymax = t, ...),
                                         say(name, concordance, sqrt(var)))
  concord("c_harrell", d); concord("c_uno", d, timewt = "n/G2")
  concord("c_wolbers", transform(d, time = ifelse(status == 2, 2 * max(time), time)))
  with(summary(survfit(Surv(time, factor(status, 0:2)) ~ 1, d), times = t),
       say("observed_over_expected", c(pstate[2], std.err[2]) / mean(d$risk_a)))
  if (all(d$status < 2)) with(coxph(Surv(pmin(time, t), status == 1 & time <= t) ~ log(-log(1 - risk_a)), d, eps = 1e-11),
                              say("calibration_slope", coefficients, sqrt(var)))
}
