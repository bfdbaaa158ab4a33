# Writes proc.json: cases, with what R's pROC makes of them. Run in this folder: Rscript proc.R
library(pROC)
set.seed(1)
numbers <- function(x) paste(sprintf("%.17g", x), collapse = ", ")
case <- function(name, n, share, gap, digits) {
  y <- as.integer(seq_len(n) <= n * share)
  common <- rnorm(n)
  a <- round(gap * y + common + rnorm(n), digits)
  b <- round(0.7 * gap * y + common + rnorm(n), digits)
  curves <- lapply(list(a, b), function(x) roc(y, x, levels = 0:1, direction = "<"))
  test <- roc.test(curves[[1]], curves[[2]], method = "delong", paired = TRUE)
  sprintf('"%s": {"auroc": [%s], "z": %s, "p": %s,\n "y": [%s],\n "a": [%s],\n "b": [%s]}', name,
          numbers(test$estimate), numbers(test$statistic), numbers(test$p.value),
          toString(y), toString(a), toString(b))
}
cases <- c(case("no ties", 120, 0.4, 1.5, 6), case("ties", 200, 0.3, 1.5, 0), case("few positives", 80, 0.05, 2, 6),
           case("near perfect", 150, 0.5, 5, 1), case("below chance", 60, 0.5, -1, 1))
writeLines(c("{", paste(cases, collapse = ",\n"), "}"), "proc.json")
print(packageVersion("pROC"))
