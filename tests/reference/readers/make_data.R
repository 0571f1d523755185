# Synthetic reader studies. Run in this folder; writes the CSV files and cases.json.
library(jsonlite)
put <- function(d, id) write.csv(d, paste0(id, ".csv"), row.names = FALSE, quote = FALSE)

# A latent score is a case effect, a case-by-modality effect, a reader's skill and noise.
study <- function(readers, n0, n1, skill, grade, case_sd = 0.7, case_mod_sd = 0.35) {
  n <- n0 + n1; truth <- rep(0:1, c(n0, n1)); case <- rnorm(n, 0, case_sd); own <- rnorm(readers, 0, 0.3)
  rows <- lapply(names(skill), function(m) {
    shared <- case + rnorm(n, 0, case_mod_sd)
    do.call(rbind, lapply(seq_len(readers), function(r) data.frame(
      reader = sprintf("r%02d", r), case = sprintf("c%03d", 1:n), modality = m, truth = truth,
      score = grade(shared + truth * (skill[[m]] + own[r] + rnorm(1, 0, 0.2)) + rnorm(n, 0, 0.65)))))
  })
  structure(do.call(rbind, rows), case = case, truth = truth)
}
percent <- function(x) 5 * round(20 * plogis(1.3 * (x - 0.7)))
five <- function(x) findInterval(x, c(-0.3, 0.4, 1, 1.7)) + 1

set.seed(1); d <- study(6, 48, 32, c(aided = 1.7, unaided = 1.25), percent)
ai <- data.frame(reader = "AI", case = sprintf("c%03d", 1:80), modality = "standalone", truth = attr(d, "truth"),
                 score = round(100 * plogis(attr(d, "case") + 1.7 * attr(d, "truth") + rnorm(80, -0.8, 0.6))))
put(rbind(d, ai), "readers_crossed")
set.seed(10); put(study(4, 25, 15, c(a = 1.2, b = 1.5, c = 1.0), five, 0.3, 0), "readers_three")
set.seed(3); d <- study(9, 54, 36, c(aided = 1.6, unaided = 1.2), percent)
d <- d[as.integer(substring(d$reader, 2)) %% 3 == as.integer(substring(d$case, 2)) %% 3, ]
put(d, "readers_split_plot")
put(d[runif(nrow(d)) > 0.12, ], "readers_missing")

R <- function(id, about, threshold, ...) list(id = id, about = about, file = paste0(id, ".csv"), threshold = threshold, ...)
write_json(list(
  readers = list(
    R("readers_crossed", "6 readers, 80 cases, fully crossed, tied scores; reader AI is a standalone model.", 50, ai = list(reader = "AI", against = "unaided")),
    R("readers_three", "4 readers, 40 cases, three modalities, five-point scale; negative covariances are truncated.", 3),
    R("readers_split_plot", "3 blocks of 3 readers and 30 cases, no read missing.", 50),
    R("readers_missing", "The split-plot study with about 12% of reads removed.", 50))),
  "cases.json", auto_unbox = TRUE, pretty = TRUE)
