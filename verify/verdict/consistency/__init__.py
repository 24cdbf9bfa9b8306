"""Printed numbers against each other, with no logs. See docs/reference/consistency.md."""
