"""Regent Chess alone, on the standard library. Read it beside docs/rules.md.

board → position → moves → game, with one module for each notation.
"""
