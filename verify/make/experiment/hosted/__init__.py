"""`run`: a whole design, from a frozen plan, on models behind an API."""
