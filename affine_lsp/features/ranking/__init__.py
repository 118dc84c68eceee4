"""Tells which findings of a file matter most, and what its edits are expected to gain."""
