"""How well a score ranks: the ROC curve, its area and their relatives."""
