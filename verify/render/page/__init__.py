"""The report, and one game, as self-contained pages."""
