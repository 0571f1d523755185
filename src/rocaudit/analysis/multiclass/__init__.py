"""The analyses of models that choose among many classes, from hard labels or a score per class."""
