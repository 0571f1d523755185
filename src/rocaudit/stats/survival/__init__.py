"""Measures of a risk model at a horizon, where follow-up is censored. Rows are independent and weigh the same."""
