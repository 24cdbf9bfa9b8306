"""A manuscript as its reader sees it, and the numbers in it."""
