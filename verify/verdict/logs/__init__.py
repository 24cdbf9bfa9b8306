"""Logs to replayed games: line → logged game → replay → findings and decisions."""
