"""Follows two different values back through their histories, to where they part."""

from dataclasses import dataclass, replace

from affine_lsp.equivalence.interpreter.values import (
    Cell,
    Datum,
    Number,
    Role,
    Step,
    Traced,
    history_of,
    untraced,
)
from affine_lsp.equivalence.witnesses.observations import ValueMismatch, differ
from affine_lsp.equivalence.witnesses.results import Making, Origin, Parting
from affine_lsp.ir.op_table import COMMUTATIVE
from affine_lsp.ir.ops import Op

_MAKINGS = {Role.INPUT: Making.INPUT, Role.ARGUMENT: Making.INPUT, Role.UNDEFINED: Making.UNDEFINED}
_MOVES = (Role.LOADED, Role.STORED)


@dataclass(frozen=True)
class _Source:
    """Holds a value at the op that made it, with the accesses through which it reached its user."""

    value: Traced
    user: Traced | None = None
    load: Traced | None = None
    store: Traced | None = None
    copied: Cell | None = None
    is_final: bool = False

    @property
    def making(self) -> Making:
        return _MAKINGS.get(self.value.role, Making.COMPUTED)

    @property
    def origin(self) -> Origin:
        value = self.value
        user, load, store = (_step(each) for each in (self.user, self.load, self.store))
        argument = value.name if value.role is Role.ARGUMENT else None
        number = -value.number if _is_comparison(value.op) else value.number
        return Origin(
            number, self.making, value.op, user, load, store, self.copied, self.is_final, argument
        )


def _step(value: Traced | None) -> Step | None:
    return value.step if value else None


def _is_comparison(op: Op | None) -> bool:
    return op is not None and op.name in ("arith.cmpi", "arith.cmpf")


def _as_traced(datum: Datum) -> Traced:
    """A loop's counter is a plain number."""
    return datum if type(datum) is Traced else Traced(datum, Role.COMPUTED)


def _source_of(datum: Datum, user: Traced | None, is_final: bool = False) -> _Source:
    """Goes back past the loads and stores, and keeps the nearest of each."""
    source = _Source(_as_traced(datum), user, is_final=is_final)
    value, copied = source.value, None
    while value.role in _MOVES:
        if value.role is Role.STORED:
            source = source if source.store else replace(source, store=value)
        elif source.is_final:  # What the cell is a copy of tells more than the last store does.
            source = replace(source, load=value, store=None, is_final=False)
        elif source.load is None:
            source = replace(source, load=value)
        elif value.subscripts is not None:
            copied = Cell(value.name, value.subscripts)
        value = _as_traced(value.operands[0])
    return replace(source, value=value, copied=copied)


def _kind(source: _Source) -> tuple[str, int] | None:
    """Returns a key that is equal for two values that the same kind of op has computed."""
    value = source.value
    if value.role is not Role.COMPUTED or value.op is None or not value.operands:
        return None
    return value.op.name, len(value.operands)


def _are_alike(first: _Source, second: _Source) -> bool:
    kinds = _kind(first), _kind(second)
    if kinds[0] is None or kinds[1] is None:
        return False
    # An op of linalg or vector stands for several of arith.
    is_compound = any(not name.startswith(("arith.", "math.", "affine.")) for name, _ in kinds)  # type: ignore[misc]
    return kinds[0] == kinds[1] or (is_compound and kinds[0][1] == kinds[1][1])


def _differing_operands(first: _Source, second: _Source) -> list[tuple[_Source, _Source]]:
    if not _are_alike(first, second):
        return []
    left, right = first.value, second.value
    orders = [right.operands]
    if any(each.op and each.op.name in COMMUTATIVE for each in (left, right)):
        orders.append(right.operands[::-1])
    choices = (
        [
            (_source_of(a, left), _source_of(b, right))
            for a, b in zip(left.operands, order)
            if differ(a, b)
        ]
        for order in orders
    )
    return min(choices, key=lambda pairs: (len(pairs), sum(not _are_alike(*p) for p in pairs)))


def _are_twins(first: Traced | None, second: Traced | None) -> bool:
    """Tells whether two accesses are to the same cell, in iterations with the same counters."""
    steps = [each.step for each in (first, second) if each]
    keys = [
        (list(step.iteration.values()), step.cell and step.cell.subscripts)
        for step in steps
        if step
    ]
    return len(keys) == 2 and keys[0] == keys[1]


def parting_of(mismatch: ValueMismatch) -> Parting:
    stored: set[Number] = {
        untraced(each) for each in history_of(mismatch.before) if each.role is Role.STORED
    }

    def is_misread(left: _Source, right: _Source) -> bool:
        if not (left.load or right.load):
            return False
        if Making.COMPUTED is not left.making or Making.COMPUTED is not right.making:
            return True
        if _are_twins(left.store, right.store):
            return False
        # The first version has stored this very number, only not for this load.
        return right.value.number in stored and not right.is_final

    first, second = (
        _source_of(each, None, mismatch.is_final) for each in (mismatch.before, mismatch.after)
    )
    while not is_misread(first, second) and (pairs := _differing_operands(first, second)):
        first, second = next((pair for pair in pairs if is_misread(*pair)), pairs[0])
    return Parting(first.origin, second.origin, is_misread(first, second))
