# How much does a fleet's claim rate depend on its prior? Usage: Rscript sensitivity.R [URL] [PLOT.pdf]

args <- commandArgs(trailingOnly = TRUE)
url <- if (length(args) > 0) args[1] else "http://127.0.0.1:8080"
plot_file <- if (length(args) > 1) args[2] else "sensitivity.pdf"

post <- function(path, body) {
  # Without digits = NA, jsonlite rounds every number to four decimal places.
  json <- jsonlite::toJSON(body, auto_unbox = TRUE, digits = NA)
  response <- curl::curl_fetch_memory(paste0(url, path), curl::new_handle(postfields = json))
  reply <- jsonlite::fromJSON(rawToChar(response$content))
  if (response$status_code != 200) stop(reply$detail)
  reply
}

prior <- list(shape = 2, scale = 1 / 30)
# I() keeps a column an array even when it has one value.
observations <- list(events = I(c(3, 1, 4)), exposure = I(c(20, 22.5, 17.5)))

rows <- post("/v1/gamma-poisson/sensitivity", list(prior = prior, observations = observations))$rows
cat(sprintf("%-14s mean %.8f, 95%% from %.4f to %.4f\n",
            rows$name, rows$result$mean, rows$result$lower, rows$result$upper), sep = "")

# An update with no data describes its prior, so this is each posterior's density on one grid.
grid <- list(from = 0, to = 1.3 * max(rows$result$upper), points = 300)
curves <- lapply(seq_len(nrow(rows)), function(row) {
  post("/v1/gamma-poisson/update", list(prior = as.list(rows$result$posterior[row, ]), density = grid))$density
})
densities <- sapply(curves, `[[`, "posterior")

colours <- palette.colors(nrow(rows), "Okabe-Ito")
widths <- ifelse(rows$name == "base", 3, 1.5)
pdf(plot_file, width = 7, height = 4.5)
matplot(curves[[1]]$x, densities, type = "l", lty = 1, lwd = widths, col = colours,
        xlab = "Claims per vehicle-year", ylab = "Posterior density")
legend("topright", legend = rows$name, lwd = widths, col = colours, bty = "n")
invisible(dev.off())
