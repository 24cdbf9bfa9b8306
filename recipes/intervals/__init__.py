"""Intervals that resample whole games."""
