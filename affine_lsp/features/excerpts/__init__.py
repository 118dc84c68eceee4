"""Lets `fix` and `optimize` work on the parts of a large file apart from each other.

An *excerpt* is a small, valid file that holds one function, or one stretch of a long function,
with all that it needs to know about the rest. What is proven of it holds in the whole file,
whatever happens to the other excerpts. So excerpts can go to different cores, and those that differ
only in their names are edited once. How a file is cut depends on its text alone.
"""
