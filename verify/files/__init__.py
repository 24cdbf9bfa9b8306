"""Bytes, lines and whole outputs. Nothing here knows what a release means."""
