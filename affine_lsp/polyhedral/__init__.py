"""Reasons about loop nests with integer sets: what they do, and what may be changed in them."""
