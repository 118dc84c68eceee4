"""What MLIR's verifier rejects."""
