"""One game, found in its log and told ply by ply."""
