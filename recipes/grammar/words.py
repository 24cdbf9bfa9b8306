"""Every word that a field can give."""

LABELS = ("replicates", "contradicts", "unresolved")  # above the line, below it, across it
RULINGS = ("GO", "NO-GO", "unresolved")
STANDINGS = ("inferential", "instrument-limited")
YES_OR_NO = ("yes", "no")
QUESTIONS = ("replication", "sensitivity", "persistence", "confounded")
CHANGED_BY = ("first_ply", "dead_squares", "either", "both", "none")

WORDS = frozenset(LABELS + RULINGS + STANDINGS + YES_OR_NO + QUESTIONS + CHANGED_BY)
