"""Follows each function through an IR dump, and blames a pass where that is certain."""
