"""What MLIR's verifier would reject. Silent where versions disagree or an unknown op hides it."""

from collections.abc import Iterator, Sequence

from affine_lsp.ir.affine_rules import cannot_be_dim, cannot_be_symbol
from affine_lsp.ir.document import Document
from affine_lsp.ir.dominance import block_labelled, is_available
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.op_rules import Fault, check_op
from affine_lsp.ir.ops import Block, Declaration, Op, Problem, Use
from affine_lsp.ir.reader import counted
from affine_lsp.ir.scope import LazyBlock
from affine_lsp.ir.symbols import resolve_symbol, signature_of
from affine_lsp.ir.table import EFFECTS, STRUCTURED, TERMINATORS, is_known
from affine_lsp.ir.types import Type, differ
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.tree import Unit

_YIELD_OF = {
    **dict.fromkeys(("affine.for", "affine.if", "affine.parallel"), "affine.yield"),
    **dict.fromkeys(("scf.for", "scf.if"), "scf.yield"),
    "func.func": "func.return",
}


def problems_in(document: Document, unit: Unit) -> list[Problem]:
    """For a function or module, only those of its own header and outline."""
    lowered = document.scope(unit.body).lowered(unit)
    return lowered.problems + _verify(lowered.op) if lowered.op else lowered.problems


def has_problems(op: Op) -> bool:
    """Whether anything in the op's unit is wrong or could not be read."""
    return bool(op.scope.lowered(op.unit).problems or _verify(op.top))


@memoized
def _verify(top: Op) -> list[Problem]:
    return [
        Problem("invalid-ir", top.unit, span.shifted(-top.start), message, *related)
        for op in ([top] if top.unit.inner else top.walk())
        if not op.is_broken
        for span, message, *related in _faults(op)
    ]


def _faults(op: Op) -> Iterator[Fault]:
    for use in op.uses:
        if fault := _check_use(use):
            yield fault
    yield from check_op(op)
    if op.symbol:
        yield from _check_symbol(op)
    if op.name in TERMINATORS:
        yield from _check_terminator(op)
    if op.name in _YIELD_OF and op.regions:
        yield from _check_blocks(op)


def _check_use(use: Use) -> Fault | None:
    value, op = use.value, use.op
    home = value.home
    if home is None:
        return None
    name = value.spelling
    ordered = home.parent is not None and (home.parent.name in (*STRUCTURED, "func.func"))
    if ordered and not is_available(value, op):
        if op.ancestor_in(home):
            return use.span, f"`{name}` is used before it is defined", value
        return use.span, f"`{name}` is not defined on every path that leads here", value
    if differ(kind := value.type, use.type) and kind and use.type:
        message = f"`{name}` has type `{kind.text}`, but is used here as `{use.type.text}`"
        return use.span, message, value
    if use.role and op.name not in ("affine.apply", "affine.min", "affine.max"):
        if use.role == "symbol" and cannot_be_symbol(value, op):
            hint = "" if cannot_be_dim(value, op) else "; pass it as a dim of a map"
            return use.span, f"`{name}` cannot be a symbol: it changes inside a loop{hint}", value
        if use.role == "dim" and cannot_be_dim(value, op):
            reason = "it is not an affine function of affine loops' variables and of symbols"
            return use.span, f"`{name}` cannot be a dim: {reason}", value
    return None


def _compare(
    at: Span, subject: str, found: Sequence[Type | None], wanted: Sequence[Type | None], owner: str
) -> Iterator[Fault]:
    if len(found) != len(wanted):
        yield at, f"this has {counted(len(found), subject)}, but {owner} {len(wanted)}", None
        return
    for position, (actual, expected) in enumerate(zip(found, wanted), 1):
        if actual and expected and differ(actual, expected):
            yield (
                at,
                f"{subject} {position} is `{actual.text}`, but {owner} `{expected.text}`",
                None,
            )


def _check_symbol(op: Op) -> Iterator[Fault]:
    target = resolve_symbol(op.symbol, op)
    if isinstance(op.data, Declaration):
        if target is not op and target and target.block is op.block:
            yield op.name_span, f"`{op.symbol}` is already defined", None
    elif op.name in ("func.call", "memref.get_global"):
        if target is None:
            yield op.name_span, f"`{op.symbol}` is not defined in this module", None
        elif op.name == "func.call" and (signature := signature_of(target)):
            at, operands = op.name_span, [use.type for use in op.uses]
            yield from _compare(at, "operand", operands, signature.inputs, f"`{op.symbol}` takes")
            returns = f"`{op.symbol}` returns"
            yield from _compare(at, "result", op.result_types, signature.outputs, returns)
        elif isinstance(target.data, Declaration):
            declared = [target.data.type]
            yield from _compare(op.name_span, "result", op.result_types, declared, "the global is")


def _check_terminator(op: Op) -> Iterator[Fault]:
    for successor in op.successors:
        start = op.unit.start + successor.offset
        at = Span(start, start + len(successor.label))
        target = block_labelled(op.block.region, successor.label)
        if target is None:
            yield at, f"there is no block `{successor.label}` in this region", None
        elif successor.uses is not None:
            passed, wanted = [u.type for u in successor.uses], [a.type for a in target.arguments]
            yield from _compare(at, "operand", passed, wanted, f"`{successor.label}` takes")
    parent = op.parent
    if parent is None or parent.is_broken or op.name not in _YIELD_OF.values():
        return
    expected = _YIELD_OF.get(parent.name)
    operands = [use.type for use in op.uses]
    if expected and expected != op.name:
        yield op.name_span, f"`{parent.name}` ends with `{expected}`, not `{op.name}`", None
    elif signature := signature_of(parent):
        owner = f"`{parent.symbol}` returns"
        yield from _compare(op.name_span, "value", operands, signature.outputs, owner)
    elif expected:
        owner = f"its `{parent.name}` returns"
        yield from _compare(op.name_span, "value", operands, parent.result_types, owner)


def _misplaced_terminator(block: Block) -> Span | None:
    last = block.terminator
    if not isinstance(block, LazyBlock):
        return next((op.name_span for op in block.ops[:-1] if op.name in TERMINATORS), None)
    for unit in block.scope.body.units:
        if unit.name in TERMINATORS and block.scope.block_of(unit) is block:
            op = block.scope.op(unit)
            if op and op is not last:
                return op.name_span
    return None


def _check_blocks(op: Op) -> Iterator[Fault]:
    needs_terminator = op.name == "func.func" or bool(op.result_types)
    if op.name in ("affine.if", "scf.if") and op.result_types and len(op.regions) < 2:
        yield op.name_span, "an `if` with results needs an `else`", None
    for block in op.blocks():
        last = block.terminator
        if last is None and op.is_generic:
            continue  # a declaration, or an absent `else`
        if last and last.is_broken:
            continue
        if misplaced := _misplaced_terminator(block):
            yield misplaced, "a terminator must be the last op of its block", None
        elif needs_terminator and (
            last is None
            or (last.name in EFFECTS and is_known(last.name) and last.name not in TERMINATORS)
        ):
            yield op.name_span, f"the body must end with `{_YIELD_OF[op.name]}`", None
