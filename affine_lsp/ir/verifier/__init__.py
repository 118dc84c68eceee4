"""Finds what MLIR's verifier rejects."""
