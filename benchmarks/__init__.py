"""Runs affine-lsp and its peers from LLVM side by side."""
