# Asks survival for the calibration slope and curve of each cohort; writes recalibration.json. Run in this folder.
suppressMessages({library(jsonlite); library(survival)})
cloglog <- function(p) log(-log(1 - p))
cohorts <- read_json("survival.json")$cases
cases <- lapply(cohorts, function(k) sapply(c("risk_a", "risk_b"), simplify = FALSE, function(model) {
  d <- read.csv(k$file); risk <- d[[model]]; d$x <- cloglog(risk); d$id <- seq_along(risk); at <- c(0.1, 0.3, 0.6)
  knots <- quantile(d$x, c(0.1, 0.5, 0.9))
  d$status[d$time > k$horizon] <- 0; d$time <- pmin(d$time, k$horizon)
  long <- if (any(d$status == 2)) finegray(Surv(time, factor(status, 0:2)) ~ x + id, d, etype = "1")
          else with(d, data.frame(x, id, fgstart = 0, fgstop = time, fgstatus = status, fgwt = 1))
  fit <- function(formula) coxph(formula, long, weights = fgwt, robust = FALSE, eps = 1e-11, model = TRUE)
  line <- fit(Surv(fgstart, fgstop, fgstatus) ~ x)
  spline <- fit(Surv(fgstart, fgstop, fgstatus) ~ splines::ns(x, knots = knots[2], Boundary.knots = knots[-2]))
  curve <- function(p) summary(survfit(spline, data.frame(x = cloglog(p)), conf.type = "log-log"), times = k$horizon)
  gaps <- abs(1 - c(curve(risk)$surv) - risk); s <- curve(at)
  list(slope = list(estimate = coef(line)[[1]], se = sqrt(line$var[1]),
                    sandwich_se = sqrt(sum(resid(line, "dfbeta", collapse = long$id, weighted = TRUE)^2))), at = at,
       risk = 1 - c(s$surv), lower = 1 - c(s$upper), upper = 1 - c(s$lower),
       gaps = unname(c(mean(gaps), quantile(gaps, c(0.5, 0.9, 1)))))
}))
write_json(list(versions = list(R = as.character(getRversion()), survival = packageDescription("survival")$Version),
                cases = setNames(cases, sapply(cohorts, `[[`, "id"))),
           "recalibration.json", auto_unbox = TRUE, digits = I(17), pretty = TRUE)
