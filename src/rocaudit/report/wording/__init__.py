"""The one place that puts facts into words: names, notes, findings and the verdict."""
