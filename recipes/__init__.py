"""Replayed games to numbers. Read it beside docs/reference/recipes.md. It does no I/O.

payload → responses → decisions → corpus → a recipe's rows → its fields → calculator
"""
