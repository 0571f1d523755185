# CPU seconds for the AUC, Brier score and C of two models with their standard errors, reading left out:
# Rscript survival_peers.R DATA.csv HORIZON
suppressMessages({library(survival); library(prodlim); library(riskRegression)})
table <- read.csv(commandArgs(TRUE)[1], colClasses = "numeric")
horizon <- as.numeric(commandArgs(TRUE)[2])
used <- system.time({
  Score(list(a = table$a, b = table$b), Hist(time, status) ~ 1, data = table, times = horizon,
        metrics = c("auc", "brier"), cens.model = "km")
  concordance(Surv(time, status) ~ a + b, table, reverse = TRUE, ymax = horizon)
})
cat(used[["user.self"]] + used[["sys.self"]])
