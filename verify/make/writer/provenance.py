"""The mark of a simulated game. It lies in what a game embeds, and so survives any copy."""

from collections.abc import Mapping
from typing import Any

SIMULATED_MARK = {"simulated": True}  # for `revisions`


def is_simulated(game: Mapping[str, Any]) -> bool:
    """Games from before there was a mark have only the built-in player's identifier."""
    config, revisions = game.get("config"), game.get("revisions")
    if isinstance(revisions, dict) and revisions.get("simulated") is True:
        return True
    return isinstance(config, dict) and str(config.get("identifier")).startswith("simulated-")
