"""The claims against the text that they were taken from."""
