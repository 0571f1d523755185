"""The one seeded resampler, and intervals from its replicates."""
