"""Whose fault is it? Slips of an adapter, tried on a few games. Nothing is ever repaired."""
