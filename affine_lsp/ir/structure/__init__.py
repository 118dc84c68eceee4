"""Reads the full meaning of vector, linalg and scf ops, for those who ask.

Most analyses know these ops only by their effects, so nothing here is read with the file. Each
reader gives None for an op that has an attribute, a type or a spelling that it does not cover.
"""
