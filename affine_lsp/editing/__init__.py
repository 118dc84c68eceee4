"""Splices, moves, renames and prints in the user's own text, and checks the result."""
