"""Finds what MLIR's verifier would reject.

It is silent where versions disagree, or where an unknown op hides the answer.
"""

from collections.abc import Iterator

from affine_lsp.ir.dominance import is_available, is_reachable
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.op_table import STRUCTURED, TERMINATORS, Trait, has_trait
from affine_lsp.ir.ops import Block, Computed, Declaration, Op, Problem, Source, Use, Value
from affine_lsp.ir.scope import PartsBlock
from affine_lsp.ir.symbols import is_dumped_without_module, resolve_symbol, signature_of
from affine_lsp.ir.types import differ
from affine_lsp.ir.verifier.affine_rules import TAKE_ANY_INDEX, cannot_be_dim, cannot_be_symbol
from affine_lsp.ir.verifier.block_rules import YIELD_OF, check_blocks, check_terminator
from affine_lsp.ir.verifier.op_rules import OpFault, check_op, compare_types
from affine_lsp.syntax.tree import Unit

_ORDERED = STRUCTURED | {"func.func"}  # Elsewhere a region may be a graph.


def problems_in(document: Source, unit: Unit) -> list[Problem]:
    """A function or a module gets only those of its own header and outline."""
    if unit.parts is None:
        return own_problems_in(document, unit)
    return [problem for part in unit.with_parts() for problem in own_problems_in(document, part)]


def own_problems_in(document: Source, unit: Unit) -> list[Problem]:
    """Leaves out those in the parts of a loop."""
    lowered = document.scope(unit.body).lowered(unit)
    return lowered.problems + _verify(lowered.op) if lowered.op else lowered.problems


def has_problems(op: Op) -> bool:
    """Tells whether anything in the op's unit, or in a header around that, is wrong or unread."""
    head = op.head
    if isinstance(head.block, PartsBlock) and _has_faulty_header(head.block):
        return True
    if op.unit.parts:
        return _has_faulty_part(head)
    return bool(op.scope.lowered(op.unit).problems or _verify(head))


@memoized
def _has_faulty_part(loop: Op) -> bool:
    return bool(problems_in(loop.scope.document, loop.unit))


@memoized
def _has_faulty_header(body: PartsBlock) -> bool:
    loop = body.loop
    if loop.is_broken or loop.scope.lowered(loop.unit).problems:
        return True
    if isinstance(loop.block, PartsBlock) and _has_faulty_header(loop.block):
        return True
    return any(map(_check_use, loop.uses)) or any(check_op(loop))


@memoized
def _verify(top: Op) -> list[Problem]:
    faults: list[OpFault] = []
    for op in top.walk_unit():
        if op.is_broken:
            continue
        faults += filter(None, map(_check_use, op.uses))
        faults += check_op(op)
        if op.symbol:
            faults += _check_symbol(op)
        if op.name in TERMINATORS:
            faults += check_terminator(op)
        elif op.regions and op.name in YIELD_OF:
            faults += check_blocks(op)
    return [
        Problem("invalid-ir", top.unit, span.shifted(-top.start), message, related)
        for span, message, related in faults
    ]


def _check_use(use: Use) -> OpFault | None:
    value, op = use.value, use.op
    block = value.block
    definer = None if block else value.op
    home = block or (definer.block if definer else None)
    if home is None:
        return None
    # In a region of one block, a name that resolved and stands above the op dominates it.
    is_above = block or (definer and definer.end <= op.start)
    if not (is_above and len(home.region.blocks) == 1) and (fault := _check_dominance(use, home)):
        return fault
    kind = definer.result_types[value.number] if definer else value.declared
    if kind is not use.type and kind and use.type and differ(kind, use.type):
        found, wanted = kind.text, use.type.text
        return use.span, f"`{value}` has type `{found}`, but is used here as `{wanted}`", value
    return _check_role(use) if use.role and op.name not in TAKE_ANY_INDEX else None


def _check_role(use: Use) -> OpFault | None:
    value, op = use.value, use.op
    if use.role == "symbol" and cannot_be_symbol(value, op):
        reason = _why_no_symbol(value)
        hint = "" if cannot_be_dim(value, op) else "; pass it as a dim of a map"
        return use.span, f"`{value}` cannot be a symbol: {reason}{hint}", value
    if use.role == "dim" and cannot_be_dim(value, op):
        reason = "it is not an affine function of affine loops' variables and of symbols"
        if (definer := value.op) and definer.name in ("arith.addi", "arith.subi", "arith.muli"):
            reason = f"it comes from `{definer.spelling}`; compute it with `affine.apply`"
        return use.span, f"`{value}` cannot be a dim: {reason}", value
    return None


def _why_no_symbol(value: Value) -> str:
    definer = value.op
    if definer and has_trait(definer, Trait.CASTS_INDEX):
        return "a cast to `index` gives one only at the top of a function; move it there"
    if definer and not isinstance(definer.data, Computed):
        return "it is computed inside a loop or a branch, and not from symbols by pure ops alone"
    return "it changes inside a loop"


def _check_dominance(use: Use, home: Block) -> OpFault | None:
    value, op = use.value, use.op
    if home.parent is None or home.parent.name not in _ORDERED or is_available(value, op):
        return None
    if not op.ancestor_in(home):
        return use.span, f"`{value}` is not defined on every path that leads here", value
    return (
        (use.span, f"`{value}` is used before it is defined", value) if is_reachable(home) else None
    )


def _check_symbol(op: Op) -> Iterator[OpFault]:
    at, name = op.name_span, op.symbol
    if isinstance(op.data, Declaration):
        target = resolve_symbol(name, op)
        if target is not op and target and target.block is op.block:
            yield at, f"`{name}` is already defined", None
    elif op.name in ("func.call", "memref.get_global"):
        target = resolve_symbol(name, op)
        is_call = op.name == "func.call"
        if target is None:
            if not is_dumped_without_module(op):
                yield at, f"`{name}` is not defined in this module", None
        elif target.name == ("memref.global" if is_call else "func.func"):
            yield at, f"`{name}` is not a {'function' if is_call else 'global'}", None
        elif is_call and (signature := signature_of(target)):
            operands, results = [use.type for use in op.uses], op.result_types
            yield from compare_types(at, "operand", operands, signature.inputs, f"`{name}` takes")
            yield from compare_types(at, "result", results, signature.outputs, f"`{name}` returns")
        elif isinstance(target.data, Declaration):
            declared = [target.data.type]
            yield from compare_types(at, "result", op.result_types, declared, "the global is")
