"""Printed numbers against each other. Read it beside docs/consistency.md. It needs no logs."""
