"""Splicing, moving, renaming and printing in the user's own text."""
