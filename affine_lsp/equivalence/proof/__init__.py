"""Proves that the second version is defined, and computes what the first does."""
