"""Runs the independent iterations of a nest all at once, in numpy's arrays.

Each op still rounds as it does alone, and each sum keeps its order, so the bits are those of a
plain run. Whatever is not understood here is left to the plain interpreter.
"""
