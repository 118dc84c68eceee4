"""Folds layout maps into subscripts."""
