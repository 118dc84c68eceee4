"""Whole runs of `fix` and `optimize`: for the editor, and what such a run leaves undone."""
