"""Names a buffer and its place, and says what normalizing would make of it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import prod

from affine_lsp.editing.checking import EditRefused
from affine_lsp.editing.expressions import print_expr
from affine_lsp.features.wording.prose import code, listed, size_text
from affine_lsp.ir.affine import Atom, variable
from affine_lsp.ir.constants import folded
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Allocation, Op, StridedView, Value
from affine_lsp.ir.symbols import is_function
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.normalization.bindings import layout_of
from affine_lsp.transforms.normalization.group import Group
from affine_lsp.transforms.normalization.shapes import is_linear, symbols_in
from affine_lsp.transforms.normalization.slots import Side, Slot, is_external
from affine_lsp.transforms.normalization.type_spelling import FunctionHeader, normalized_type
from affine_lsp.transforms.normalization.verdicts import LayoutVerdict

_INDICES = "ijklmn"
_MAX_NAMED = 3


def name_of(slot: Slot) -> str:
    op = slot.op
    if value := slot.value:
        return code(value.spelling)
    if slot.side is Side.GLOBAL:
        return code(op.symbol)
    if slot.side is Side.INPUT:
        return f"argument {slot.index + 1} of {code(op.symbol)}"
    return f"the result of {code(op.symbol or op.name)}"


def span_of(slot: Slot) -> Span:
    if value := slot.value:
        return value.span
    if slot.side in (Side.INPUT, Side.OUTPUT):
        header = FunctionHeader(slot.op)
        with suppress(EditRefused):
            return header.signature_alias or header.of_slot(slot)[0]
    return slot.op.name_span


def index_text(index: Sequence[object]) -> str:
    return code(f"[{', '.join(map(str, index))}]")


def new_type(group: Group, slot: Slot) -> str:
    kind = group.kinds[slot]
    return code(normalized_type(slot.op.scope.attributes, kind.text, group.reshapings[kind].shape))


def mapping(group: Group, slot: Slot) -> str:
    """Returns a phrase such as `[i] goes to [i floordiv 4, i mod 4]`."""
    reshaping = group.reshapings[group.kinds[slot]]
    rank = reshaping.layout.dims
    names: dict[Atom, str] = dict(enumerate(_INDICES if rank <= len(_INDICES) else ()))
    names = {k: names.get(k, f"d{k}") for k in range(rank)}
    bound = group.symbols.get(slot)
    for k in symbols_in(reshaping.layout):
        names[rank + k] = print_expr(bound[k]) if bound else f"s{k}"
    old = [variable(k) for k in range(rank)]
    old_text, new_text = (
        index_text([print_expr(expr, names.__getitem__) for expr in exprs])
        for exprs in (old, reshaping.layout.results)
    )
    return f"{old_text} goes to {new_text}"


def padding(group: Group, slot: Slot) -> str | None:
    """Returns None if it depends on run-time sizes."""
    kind = group.kinds[slot]
    shape = group.reshapings[kind].shape
    if kind.cells is None or None in shape:
        return None
    cells = prod(size or 0 for size in shape)
    if not (added := cells - kind.cells):
        return "no padding"
    if isinstance(slot.op.data, StridedView):
        return f"the view uses {kind.cells:,} of those {cells:,} elements"
    size = f" ({size_text(added * kind.element.bytes)})" if kind.element.bytes else ""
    return f"{added:,} of its {cells:,} elements{size} {'is' if added == 1 else 'are'} padding"


def assumptions(verdicts: Sequence[LayoutVerdict]) -> list[str]:
    """Returns all that normalizing these groups assumes, whichever buffer is asked about."""
    made = []
    symbols = (value for verdict in verdicts for value in _doubtful_symbols(verdict.group))
    if names := list(dict.fromkeys(code(value.spelling) for value in symbols)):
        subject = listed(names) if len(names) <= _MAX_NAMED else "the layouts' symbols"
        made.append(f"assumes that {subject} {'are' if names[1:] else 'is'} not negative")
    if any(verdict.has_dma and _is_reordered(verdict.group) for verdict in verdicts):
        made.append("assumes that a DMA moves consecutive memory from its first element")
    return made


def _is_reordered(group: Group) -> bool:
    return not is_linear(layout_of(next(iter(group.kinds.values()))))


def _doubtful_symbols(group: Group) -> Iterator[Value]:
    """A layout with symbols is only normalized if all its buffers are allocated in the file."""
    trusting = next((each for each in group.reshapings.values() if each.trusts_symbols), None)
    for head in group.heads:
        if trusting and isinstance(allocation := head.op.data, Allocation):
            values = (allocation.symbols[k].value for k in symbols_in(trusting.layout))
            yield from filter(_may_be_negative, values)


def _may_be_negative(value: Value) -> bool:
    op = value.op
    if op and op.name == "arith.remui":
        value = op.uses[-1].value
    elif op and has_trait(op, Trait.INSPECTS):
        return False
    number = folded(value.expr).as_constant
    return number is None or number < 0


def interface_change(symbols: Sequence[Op]) -> str | None:
    functions = [op for op in symbols if is_function(op)]
    kinds = {
        "public signature": [op for op in functions if not is_external(op)],
        "external signature": [op for op in functions if is_external(op)],
        "public type": [op for op in symbols if not is_function(op)],
    }
    parts = [
        f"the {kind}{'s' * (len(ops) > 1)} of {listed([code(op.symbol) for op in ops], 3)}"
        for kind, ops in kinds.items()
        if ops
    ]
    return f"changes {listed(parts)}" if parts else None


def is_left_to_the_editor(verdict: LayoutVerdict) -> bool:
    """Tells whether `keep-public-signatures` keeps `fix` off the group.

    An action may still do it.
    """
    return any(op.scope.document.settings.keep_public_signatures for op in verdict.interfaces)
