"""Holds the parts of `check`, each of which proves one thing about a change."""
