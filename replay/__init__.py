"""Regent Chess alone, on the standard library. Read it beside docs/reference/rules.md.

board → position → moves → game, with one module for each notation.
"""
