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
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import MemRef
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.analysis.parallelism import has_iterations
from affine_lsp.polyhedral.budget import HOVER, OutOfBudget, budget, next_step


def _collected(blocks: Iterable[str], op: Op) -> list[str]:
    """As many as can be worked out."""
    found: list[str] = []
    with guard("the hover", op):
        try:
            with budget(HOVER):
                for block in blocks:
                    next_step()  # raises if the block cannot be trusted
                    found.append(block)
        except OutOfBudget as error:
            found.append(f"{strong('Analysis skipped')}: {error}.")
    return found


def _op_sections(op: Op) -> Sequence[Iterable[str]]:
    """A limit that stops one section leaves the others."""
    with guard("the hover", op):
        if has_iterations(op):
            return loop_sections(op)
        if own := [access for access in accesses_in(op) if access.op is op]:
            return access_sections(own)
    return []


def hover_at(document: Document, offset: int) -> Hover | None:
    """On a name, what the name is. On a load, a store or a loop, that op's analysis too."""
    described, op = describe_at(document, offset), document.op_at(offset)
    if op is None:
        return described
    value, blocks = document.value_at(offset), [described.text] if described else []
    is_memref = value is not None and isinstance(value.type, MemRef)
    if value and is_memref:
        blocks += _collected(memref_blocks(value), op)
    is_in_header = not op.regions or offset <= document.statement_of(op).regions[0].start
    is_own = (
        value is None
        or is_memref
        or value.op is op
        or bool(value.block and value.block.parent is op)
    )
    if is_in_header and is_own and not op.unit.inner and not has_problems(op):
        analysis = [block for section in _op_sections(op) for block in _collected(section, op)]
        analysis = list(dict.fromkeys(analysis))  # several may meet one limit
        blocks = [*analysis, *blocks] if not is_memref else [*blocks, *analysis]
    if not blocks:
        is_on_name = op.name_span.touches(offset, offset)
        result = describe_at(document, op.start) if op.results and is_on_name else None
        return result and Hover(op.name_span, result.text)
    return Hover(described.span if described else op.name_span, "\n\n".join(blocks))
