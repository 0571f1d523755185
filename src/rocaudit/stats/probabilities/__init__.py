"""Whether predicted probabilities match the observed rates."""
