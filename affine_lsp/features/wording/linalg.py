"""Says what to do about linalg ops, which have no loops to analyse yet."""

from affine_lsp.ir.ops import Op

LOWER_LINALG = "lower linalg with `mlir-opt -convert-linalg-to-affine-loops` first"
_INSIDE_LINALG = ("linalg.yield", "linalg.index")


def is_linalg_op(op: Op) -> bool:
    return op.name.startswith("linalg.") and op.name not in _INSIDE_LINALG
