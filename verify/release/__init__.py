"""What the authors say, parsed and not yet believed."""
