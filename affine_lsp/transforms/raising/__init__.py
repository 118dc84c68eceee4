"""Raises `scf` loops, `scf.if` and plain loads and stores to affine ops, as an edit of the text.

`arithmetic` reads index computations as affine expressions, `planning` decides which ops of a nest
can be raised, and `writing` edits them. No op changes its place, so no dependence has to be tested.
"""
