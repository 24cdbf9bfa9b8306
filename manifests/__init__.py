"""Releases known by name. Data only."""
