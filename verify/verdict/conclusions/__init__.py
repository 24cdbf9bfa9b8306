"""The conclusions that are drawn from the cells, each a test of them."""
