"""From what the user names to a folder on disk."""
