"""Turns any text into a tree with spans."""
