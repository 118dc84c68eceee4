"""Definitions, references, renaming, the outline, highlighting, completion and plain hovers."""
