"""Reads and checks types, maps, sets and other attributes, from their text."""
