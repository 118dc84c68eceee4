"""Generates the loops and guards that carry out a schedule."""
