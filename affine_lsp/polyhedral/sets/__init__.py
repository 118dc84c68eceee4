"""Wraps isl's sets so that their variables have names, and converts expressions both ways."""
