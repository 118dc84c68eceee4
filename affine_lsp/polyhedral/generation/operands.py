"""Checks that generated code names only values that MLIR accepts where they stand."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from affine_lsp.ir.affine import Expr
from affine_lsp.polyhedral.generation.ast_builder import Bound, HullBound, Unwritable
from affine_lsp.polyhedral.generation.codegen import Code, Emit, For, If, walk_code
from affine_lsp.polyhedral.generation.sentinels import require_no_overflow
from affine_lsp.polyhedral.legality.places import Place, runs_in
from affine_lsp.polyhedral.schedule import Change
from affine_lsp.polyhedral.scop import Parameter, Scop


def _new_bounds(loop: For) -> Iterator[Bound]:
    """Yields the bounds that cannot keep the user's text."""
    if not loop.own or loop.range.lower != loop.own.lower:
        yield from loop.range.lower
    if not loop.own or loop.range.upper != loop.own.upper:
        yield from loop.range.upper


def _require(
    scop: Scop, exprs: Iterable[Expr], fact: Literal["is_dim", "is_symbol", "is_subscript"]
) -> None:
    """Raises `Unwritable` unless every variable has the fact. A counter is no symbol."""
    for expr in exprs:
        if any(abs(number) >= 2**63 for number in (expr.const, *expr.terms.values())):
            raise Unwritable("a bound or a subscript would not fit in an index")
        for atom in expr.variables():
            if isinstance(atom, Parameter):
                is_usable = getattr(scop.parameters[atom.number], fact)
            else:
                is_usable = fact != "is_symbol"
            if not is_usable:
                raise Unwritable(
                    "a bound or a subscript would need a value that no affine map can take there"
                )


def _require_names(scop: Scop, code: Sequence[Code]) -> None:
    for item in walk_code(code):
        if isinstance(item, If):
            _require(scop, (expr for expr, _ in item.constraints), "is_dim")
        elif isinstance(item, Emit):
            _require(scop, (*item.place.binding.values(), *item.fixed.values()), "is_subscript")
        elif isinstance(item, For):
            band = item.place.band
            # The bounds of an `affine.parallel` are written in the way of subscripts.
            is_parallel = band.is_parallel or scop.loop(band.counter.loop).is_parallel
            for bound in _new_bounds(item):
                if isinstance(bound, HullBound):
                    _require(scop, bound.options, "is_symbol")
                else:
                    _require(scop, [bound], "is_subscript" if is_parallel else "is_dim")


def _new_bounds_and_guards(code: Sequence[Code]) -> Iterator[Expr]:
    for item in walk_code(code):
        if isinstance(item, If):
            yield from (expr for expr, _ in item.constraints)
        elif isinstance(item, For):
            for bound in _new_bounds(item):
                yield from bound.options if isinstance(bound, HullBound) else [bound]


def _require_storage(scop: Scop, change: Change, places: Sequence[Place]) -> None:
    for storage in change.storage:
        buffer = scop.buffers[storage.buffer]
        if buffer.shape is None or buffer.element_bytes is None:
            raise Unwritable("a buffer of this type cannot be allocated anew")
        kept = (extent for extent, axis in zip(buffer.shape, storage.axes) if axis is None)
        if None in kept and not buffer.has_named_sizes:
            raise Unwritable("the size of a private buffer is not at hand")
        _require(scop, (axis.start for axis in storage.axes if axis and axis.start), "is_subscript")
        runs = (run for run in runs_in(places) if storage.counter in run.counters)
        references = (r for run in runs for each in run.statements for r in each.references)
        if not all(r.can_be_redirected for r in references if r.buffer == storage.buffer):
            raise Unwritable("only affine loads and stores can be sent to a private buffer")


def require_operands(
    scop: Scop, change: Change, places: Sequence[Place], code: Sequence[Code]
) -> None:
    """Raises `Unwritable` unless all that the new text names is valid where it stands."""
    _require_names(scop, code)
    require_no_overflow(scop, _new_bounds_and_guards(code))
    _require_storage(scop, change, places)
