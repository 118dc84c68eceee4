"""Picks what a hover is about."""

from collections.abc import Iterable, Sequence

from affine_lsp.features.hovers.accesses import access_sections
from affine_lsp.features.hovers.loops import loop_sections
from affine_lsp.features.hovers.memrefs import memref_blocks
from affine_lsp.features.isolation import guard
from affine_lsp.features.navigation.describing import describe_at
from affine_lsp.features.results import Hover
from affine_lsp.features.wording.prose import strong
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.types import MemRef
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.analysis.parallelism import has_iterations
from affine_lsp.polyhedral.budget import HOVER, OutOfBudget, budget, next_step


def _collected(blocks: Iterable[str], op: Op) -> list[str]:
    """Returns as many of the blocks as can be worked out within the budget."""
    found: list[str] = []
    with guard("the hover", op):
        try:
            depth = max((len(access.domain.levels) for access in accesses_in(op)), default=0)
            with budget(HOVER.at_depth(depth)):
                for block in blocks:
                    next_step()  # This raises if what the block computed cannot be trusted.
                    found.append(block)
        except OutOfBudget as error:
            found.append(f"{strong('Analysis skipped')}: {error}.")
    return found


def _op_sections(op: Op) -> Sequence[Iterable[str]]:
    """Returns the sections apart, so that a limit which stops one leaves the others."""
    with guard("the hover", op):
        if has_iterations(op):
            return loop_sections(op)
        if own := [access for access in accesses_in(op) if access.op is op]:
            return access_sections(own)
    return []


def _is_about(op: Op, value: Value | None, offset: int) -> bool:
    """Tells whether the cursor is in the op's header, and not on a scalar that it only uses."""
    if op.regions and offset > op.scope.document.statement_of(op).regions[0].start:
        return False
    if value is None or isinstance(value.type, MemRef):
        return True
    return value.op is op or bool(value.block and value.block.parent is op)


def _analysis(op: Op) -> list[str]:
    if op.unit.inner or has_problems(op):
        return []
    blocks = (block for section in _op_sections(op) for block in _collected(section, op))
    return list(dict.fromkeys(blocks))  # Several sections may meet one limit.


def hover_at(document: Document, offset: int) -> Hover | None:
    """Says what the name at the cursor is, and on an access or a loop adds its analysis."""
    described = describe_at(document, offset)
    op = document.op_at(offset)
    if op is None:
        return described
    value = document.value_at(offset)
    description = [described.text] if described else []
    analysis = _analysis(op) if _is_about(op, value, offset) else []
    if value and isinstance(value.type, MemRef):
        blocks = [*description, *_collected(memref_blocks(value), op), *analysis]
    else:
        blocks = [*analysis, *description]
    if not blocks:
        is_on_name = op.name_span.touches(offset, offset)
        result = describe_at(document, op.start) if op.results and is_on_name else None
        return result and Hover(op.name_span, result.text)
    return Hover(described.span if described else op.name_span, "\n\n".join(blocks))
