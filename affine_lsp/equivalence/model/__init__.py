"""Reads a function into the writes that it makes and the conditions under which it is defined."""
