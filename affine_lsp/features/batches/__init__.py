"""Runs all of `fix` or `optimize` for an editor, and counts what such a run leaves undone."""
