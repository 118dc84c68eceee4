"""Searches for steps: those that pay, and those after which a refused one is legal."""
