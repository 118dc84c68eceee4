"""Runs both versions to show a difference, and finds the place where they part."""
