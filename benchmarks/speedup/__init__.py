"""How much faster kernels run after `fix` and `optimize`, beside Polly and mlir-opt."""
