"""The printed numbers: rows of a table, each understood as a quantity and a value."""
