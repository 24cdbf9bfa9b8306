"""Evidence that the check can fail: faults planted in copies. The check never imports this."""
