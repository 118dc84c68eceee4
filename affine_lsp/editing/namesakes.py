"""Finds the values that compete for one name.

MLIR rejects a second definition of a name that is in scope, so most clashes are plain errors. The
exception is a value that is defined further down, in a later block or in a graph region. A name
that is meant for it silently goes to any other definition that the parser meets first.
"""

from collections.abc import Iterator

from affine_lsp.ir.dominance import ancestor_in_region, is_available, value_named
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.op_table import STRUCTURED, is_known
from affine_lsp.ir.ops import Op, Value


def values_of(op: Op) -> list[Value]:
    """Returns the op's results and the arguments of its blocks."""
    return [*op.results, *(value for block in op.blocks() for value in block.arguments)]


def defined_in(op: Op) -> Iterator[Value]:
    """Yields all values inside the op's regions."""
    for inner in op.walk():
        if inner is not op:
            yield from inner.results
        for block in inner.blocks():
            yield from block.arguments


@memoized
def _in_unordered_regions(head: Op) -> dict[str, list[Value]]:
    """Returns, by name, the values of one unit that an op above their definition may use."""
    values: dict[str, list[Value]] = {}
    for op in () if head.unit.inner else head.walk_unit():
        for region in op.regions:
            if op.name in STRUCTURED and len(region.blocks) == 1:
                continue
            for block in region.blocks:
                results = (value for inner in block.ops for value in inner.results)
                for value in (*block.arguments, *results):
                    values.setdefault(value.name, []).append(value)
    return values


def _has_unordered_scope(op: Op) -> bool:
    return bool(op.scope.labels) or not op.scope.body.is_function


def may_see_values_below(op: Op) -> bool:
    """Tells whether any op of this op's unit may name a value that is defined further down."""
    return _has_unordered_scope(op) or bool(_in_unordered_regions(op.head))


def namesakes_below(name: str, op: Op) -> list[Value]:
    """Returns the values of that name which stand below the op and which it could still name."""
    values = _in_unordered_regions(op.head).get(name, [])
    if _has_unordered_scope(op):
        values = [*values, *op.scope.lookup(name)]
    return [
        value
        for value in values
        if value.span.start > op.start and value.home and ancestor_in_region(op, value.home.region)
    ]


def redefinitions(head: Op) -> Iterator[tuple[Value, Value]]:
    """Yields each value inside an unknown op of the unit, with an outer value of the same name.

    Such a pair is no error to our parser, because the op might be isolated from above.
    """
    for op in head.walk_unit() if _in_unordered_regions(head) else ():
        if op.regions and not is_known(op.name):
            for value in defined_in(op):
                if outer := value_named(value.name, op):
                    yield value, outer


def _definitions_in_scope(value: Value) -> Iterator[Value]:
    for unit in value.scope.units_mentioning(value.name):
        head = None if unit.inner else value.scope.op(unit)
        for op in head.walk_unit() if head else ():
            yield from (each for each in values_of(op) if each.name == value.name)


def is_ambiguous(value: Value, user: Op) -> bool:
    """Tells whether the value's name, written in `user`, could mean another value."""
    if value.span.start < user.start:
        below = namesakes_below(value.name, user)
        return any(is_available(other, user) for other in below)
    for other in _definitions_in_scope(value):
        if other.span.start < value.span.start:
            is_in_scope = other.home and ancestor_in_region(user, other.home.region)
            if is_in_scope or other.span.start > user.start:
                return True
    return False
