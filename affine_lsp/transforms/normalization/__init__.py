"""Folding layout maps into subscripts."""
