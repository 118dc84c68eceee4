"""Words why an op cannot be raised to the affine dialect."""

from affine_lsp.features.wording.prose import code, line_link
from affine_lsp.ir.ops import Op


def obstacle_text(op: Op, reason: str) -> str:
    return f"the {code(op.name)} at {line_link(op)} cannot be raised: {reason}"
