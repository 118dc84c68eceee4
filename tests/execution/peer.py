"""mlir-opt's own passes, as a rewriter to compare with."""

from tests.execution.edits import Edit
from tests.execution.mlir_tools import OPT, ToolFailed, mlir_opt

PASSES = ["-affine-loop-fusion", "-affine-scalrep", "-normalize-memrefs"]


def peer_edits(text: str) -> list[Edit]:
    title = " ".join([OPT, *PASSES])
    try:
        after = mlir_opt(text, PASSES, seconds=20).decode()
    except ToolFailed as error:
        return [Edit(title, None, str(error), is_default_run=True)]
    unchanged = after == mlir_opt(text, []).decode()
    return [] if unchanged else [Edit(title, after, is_default_run=True)]
