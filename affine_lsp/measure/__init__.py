"""Builds kernels with the user's own LLVM, and times them. No analysis imports this package."""
