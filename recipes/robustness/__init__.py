"""Our own questions, not the paper's. Read it beside docs/reference/robustness.md."""
