"""Measures of the calls that a model makes."""
