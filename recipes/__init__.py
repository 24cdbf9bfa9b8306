"""Replayed games to numbers. Read it beside docs/recipes.md. Nothing here reads or prints.

payload → responses → decisions → corpus → a recipe's rows → its fields → calculator
"""
