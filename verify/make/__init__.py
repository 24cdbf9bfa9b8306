"""Making releases. The check never imports this."""
