"""Claims to verdicts: the ledger, printed numbers, and why a number differs."""
