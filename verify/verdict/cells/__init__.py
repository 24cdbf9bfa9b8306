"""Each claim against the replayed games."""
