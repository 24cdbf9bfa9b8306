"""What a correction changed between two versions of a release, by content."""
