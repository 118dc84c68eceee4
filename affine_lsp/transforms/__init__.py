"""Finds what can be rewritten, and what blocks the rest."""
