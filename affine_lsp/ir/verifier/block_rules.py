"""Checks blocks: their labels, arguments and terminators, and the branches between them."""

from collections.abc import Iterator
from itertools import pairwise

from affine_lsp.ir.dominance import block_labelled
from affine_lsp.ir.op_table import AFFINE_LOOPS, EFFECTS, TERMINATORS, is_known
from affine_lsp.ir.ops import Block, LoopData, Op
from affine_lsp.ir.scope import LazyBlock
from affine_lsp.ir.symbols import signature_of
from affine_lsp.ir.types import INDEX
from affine_lsp.ir.verifier.op_rules import OpFault, compare_types
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.statements import Kind

YIELD_OF = {
    **dict.fromkeys(("affine.for", "affine.if", "affine.parallel"), "affine.yield"),
    **dict.fromkeys(("scf.for", "scf.if"), "scf.yield"),
    "func.func": "func.return",
}
_YIELD_THEIR_RESULTS = ("scf.execute_region", "scf.index_switch")


def check_terminator(op: Op) -> Iterator[OpFault]:
    for successor in op.successors:
        start = op.unit.start + successor.offset
        at = Span(start, start + len(successor.label))
        target = block_labelled(op.block.region, successor.label)
        if target is None:
            yield at, f"there is no block `{successor.label}` in this region", None
        elif target is op.block.region.blocks[0]:
            yield at, "nothing may branch to the first block of a region", None
        elif successor.uses is not None:
            passed, wanted = [u.type for u in successor.uses], [a.type for a in target.arguments]
            yield from compare_types(at, "operand", passed, wanted, f"`{successor.label}` takes")
    parent = op.parent
    if op.name not in YIELD_OF.values() or (parent and parent.is_broken):
        return
    if parent is None or parent.name == "builtin.module":
        home = "function" if op.name == "func.return" else "loop or an `if`"
        yield op.name_span, f"`{op.spelling}` can only end the body of a {home}", None
        return
    expected = YIELD_OF.get(parent.name)
    operands = [use.type for use in op.uses]
    if expected and expected != op.name:
        yield op.name_span, f"`{parent.name}` ends with `{expected}`, not `{op.name}`", None
    elif signature := signature_of(parent):
        owner = f"`{parent.symbol}` returns"
        yield from compare_types(op.name_span, "value", operands, signature.outputs, owner)
    elif expected or (op.name == "scf.yield" and parent.name in _YIELD_THEIR_RESULTS):
        owner = f"its `{parent.name}` returns"
        yield from compare_types(op.name_span, "value", operands, parent.result_types, owner)


def _misplaced_terminators(op: Op) -> dict[Block, Op]:
    """Returns the first of each block that has one."""
    if op.unit.inner:
        scope = op.scope.document.scope(op.unit.inner)
        scope.memo.read(scope)
        units = scope.body.units
        early = [
            scope.op(unit)
            for unit, following in pairwise(units)
            if unit.name in TERMINATORS and following.kind is not Kind.LABEL
        ]
    else:
        early = [o for block in op.blocks() for o in block.ops[:-1] if o.name in TERMINATORS]
    return {inner.block: inner for inner in reversed(early) if inner}


def check_blocks(op: Op) -> Iterator[OpFault]:
    """Checks the ops of `YIELD_OF`."""
    if op.result_types and op.name in ("affine.if", "scf.if") and not _has_else(op):
        yield op.name_span, "an `if` with results needs an `else`", None
    if op.is_generic:
        yield from _check_entry(op)
    misplaced = _misplaced_terminators(op)
    for block in op.blocks():
        if block.unit and (block.label or isinstance(block, LazyBlock)):
            yield from _check_label(op, block)
        if not op.unit.is_unclosed:
            yield from _check_ending(op, block, misplaced.get(block))


def _check_ending(op: Op, block: Block, misplaced: Op | None) -> Iterator[OpFault]:
    last, is_function = block.terminator, op.name == "func.func"
    # A function's body or an `else` may be absent.
    is_absent = last is None and op.is_generic and not block.label
    if is_absent or (last and last.is_broken):
        return
    if misplaced:
        yield misplaced.name_span, "a terminator must be the last op of its block", None
    elif (is_function or op.result_types or op.is_generic) and not _may_terminate(last):
        yield op.name_span, f"the body must end with `{YIELD_OF[op.name]}`", None
    elif last and last.successors and last.name in TERMINATORS and not is_function:
        yield last.name_span, f"the body of `{op.name}` cannot branch", None


def _has_else(op: Op) -> bool:
    return len(op.regions) > 1 and bool(op.regions[1].blocks[0].ops)


def _may_terminate(last: Op | None) -> bool:
    if last is None:
        return False
    return last.name in TERMINATORS or not (last.name in EFFECTS and is_known(last.name))


def _check_label(op: Op, block: Block) -> Iterator[OpFault]:
    region = block.region
    block_labelled(region, "")  # A function's labels are known once they are lowered.
    if block_labelled(region, block.label) is not block:
        yield block.label_span, f"the block `{block.label}` is already defined", None
    elif op.name != "func.func" and block is not region.blocks[0]:
        yield block.label_span, f"a region of `{op.name}` has only one block", None


def _check_entry(op: Op) -> Iterator[OpFault]:
    """In the generic form the types of the first block's arguments are spelled out."""
    entry = op.body
    if entry.terminator is None:
        return
    if isinstance(entry, LazyBlock) and entry.unit:
        entry.scope.lowered(entry.unit)
    found = [argument.type for argument in entry.arguments]
    if signature := signature_of(op):
        yield from compare_types(op.name_span, "argument", found, signature.inputs, "its type has")
    elif isinstance(op.written_data, LoopData):
        counter = INDEX if op.name in AFFINE_LOOPS else op.uses[0].type
        inits = [use.type for use in op.written_data.inits]
        wanted = [counter] * len(op.written_data.dims) + inits
        yield from compare_types(op.name_span, "argument", found, wanted, "the loop passes")
        if op.name != "affine.parallel":
            yield from compare_types(op.name_span, "result", op.result_types, inits, "it carries")
