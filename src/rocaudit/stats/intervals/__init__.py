"""Interval rules that many measures share."""
