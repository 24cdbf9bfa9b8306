"""A PDF as its glyphs stand on the page: their size and place, in the file's order."""
