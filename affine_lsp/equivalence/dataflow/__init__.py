"""Finds the write from which each read of a modelled function gets its value."""
