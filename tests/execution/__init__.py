"""Judges edits by running generated programs, before and after, on real MLIR."""
