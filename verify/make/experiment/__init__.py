"""Playing a new experiment against Tier-1. The check never imports this."""
