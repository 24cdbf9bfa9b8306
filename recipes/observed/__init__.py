"""What a replay keeps of a game."""
