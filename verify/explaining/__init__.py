"""Why a number differs, and how firm it is. Nothing here changes a verdict."""
