"""Finds copies of a buffer that holds one value in every cell. A fill would read no memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import islice, takewhile

from affine_lsp.ir.affine import constant
from affine_lsp.ir.constants import elements_of
from affine_lsp.ir.dominance import is_available
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.access_index import access_index_of
from affine_lsp.ir.memory.assumptions import NO_ASSUMPTIONS, Assumptions
from affine_lsp.ir.memory.compose import compose, extent_of, is_earlier, shape_of
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.ir.memory.domains import Level
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait, is_function_like
from affine_lsp.ir.ops import Declaration, LoopData, Op, Outputs, Permutation, Reassociation, Value
from affine_lsp.ir.symbols import direct_target
from affine_lsp.ir.types import MemRef, Scalar, Strided
from affine_lsp.ir.verifier.affine_rules import is_valid_symbol
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.function.flows import MAX_FOLLOWED
from affine_lsp.polyhedral.function.precedence import may_precede
from affine_lsp.transforms.forwarding.copies import sides_of
from affine_lsp.transforms.forwarding.loads import assumed_since, write_since

_LINALG_FILL = "linalg.fill"


class Dialect(Enum):
    """A new fill is written in a dialect that the function uses, which its pipeline can lower."""

    AFFINE = "affine.for"
    SCF = "scf.for"
    LINALG = _LINALG_FILL


@dataclass(frozen=True, slots=True)
class CopiedFill:
    """The copy can give way to a fill of its target."""

    copy: Op
    origin: Op  # This is the nest or the op that filled the source, or a constant global.
    value: Value | str  # A global gives a literal.
    dialect: Dialect
    assumptions: Assumptions = NO_ASSUMPTIONS


def _viewed(memref: Value) -> Value | None:
    """Returns the memref of which this one shows some elements, as they are."""
    op = memref.op
    if op is None or not has_trait(op, Trait.VIEW) or len(op.results) != 1:
        return None
    if has_trait(op, Trait.FROM_BASE) or has_trait(op, Trait.RETYPES):
        return None
    return op.uses[0].value if is_earlier(op.uses[0].value, op) else None


def _containers(memref: Value) -> Iterator[Value]:
    """Yields the memref, and then each that has all its elements."""
    current: Value | None = memref
    while current:
        yield current
        current = _viewed(current)


def _shows_all(view: Value) -> bool:
    op = view.op
    return op is not None and (
        isinstance(op.data, Reassociation | Permutation) or has_trait(op, Trait.RENAMING_VIEW)
    )


def _covers(filled: Value, source: Value) -> bool:
    containers = set(_containers(source))
    for each in _containers(filled):
        if each in containers or not _shows_all(each):
            return each in containers
    return False


def _sweeps(level: Level, memref: Value, axis: int) -> bool:
    dim = level.dim
    bounds = (dim.lower, dim.upper, dim.step)
    return bounds == ((constant(0),), (extent_of(memref, axis),), constant(1))


def writes_every_cell(store: Access, nest: Op) -> bool:
    """Tells whether the loops of the nest take the store's subscripts through all its memref."""
    memref, around = store.memref, takewhile(nest.contains, store.op.ancestors())
    if memref is None or store.subscripts is None or store.lanes:
        return False
    if not all(isinstance(op.data, LoopData) for op in around):
        return False
    unused = {level.variable: level for level in store.domain.levels if nest.contains(level.loop)}
    for axis, (subscript, size) in enumerate(zip(store.subscripts, shape_of(memref))):
        variable = subscript.as_variable
        level = unused.pop(variable, None) if isinstance(variable, Value) else None
        is_swept = _sweeps(level, memref, axis) if level else (size, subscript) == (1, constant(0))
        if not is_swept:
            return False
    return all(trip_count(level.dim) for level in unused.values())


def _last_write(read: Access) -> Access | None:
    """Finds the nearest write above the copy that may touch what it reads."""
    earlier = islice(access_index_of(read).before(read, read.op.start), MAX_FOLLOWED)
    return next((each for each in earlier if each.writes and may_precede(each, read, 0)), None)


def _filled_value(write: Access, origin: Op) -> Value | None:
    """Returns the value that `origin`, which is or holds the write, leaves in all its memref."""
    op = write.op
    if op.name == _LINALG_FILL and op is origin:
        return op.uses[0].value if op.data == Outputs(1) and len(op.uses) == 2 else None
    if effect_of(op) is not Effect.STORE or op is origin or not writes_every_cell(write, origin):
        return None
    inside = access_index_of(write).between(write, *origin.span)
    is_alone = not any(other.writes and other.op is not op for other in inside)
    return op.uses[0].value if is_alone and not origin.defines(op.uses[0].value) else None


def _dialect_of(op: Op) -> Dialect | None:
    prefix = op.name.partition(".")[0]
    return next((each for each in Dialect if each.value.startswith(f"{prefix}.")), None)


def _after_fill(read: Access) -> CopiedFill | None:
    copy, write = read.op, _last_write(read)
    if write is None or write.memref is None or read.memref is None:
        return None
    origin = next(op for op in (write.op, *write.op.ancestors()) if copy.ancestor_in(op.block))
    if origin.contains(copy) or has_problems(origin) or not _covers(write.memref, read.memref):
        return None
    value, dialect = _filled_value(write, origin), _dialect_of(origin)
    if value is None or dialect is None or write_since(origin, read):
        return None
    return CopiedFill(copy, origin, value, dialect, assumed_since(origin, read))


def _of_constant(copy: Op) -> CopiedFill | None:
    *_, whole = _containers(copy.uses[0].value)
    table = (
        direct_target(whole.op) if whole.op and has_trait(whole.op, Trait.NAMES_GLOBAL) else None
    )
    if table is None or not isinstance(table.data, Declaration) or not table.data.is_constant:
        return None
    elements = None if has_problems(table) else elements_of(table)
    # `arith.constant` has no signed or unsigned integers.
    if elements is None or elements.splat is None or elements.kind.name.startswith(("si", "ui")):
        return None
    loops = (op for step in (-1, 1) for op in copy.top.block.neighbours(copy.top, step))
    candidates = (op for op in (copy.top, *loops) if op.regions or op.name.startswith("linalg."))
    dialect = next(filter(None, map(_dialect_of, candidates)), None)
    return CopiedFill(copy, table, elements.splat.literal, dialect) if dialect else None


def size_at_hand(found: CopiedFill, axis: int) -> Value | None:
    """Returns a value that has the target's size along a `?` axis, and can bound the new loop."""
    size = extent_of(found.copy.uses[1].value, axis).as_variable
    maker = found.copy.uses[1].value.op
    operands = [use.value for use in maker.uses] if maker else []
    for value in (*operands, size):
        if isinstance(value, Value) and size and compose(value.expr).as_variable == size:
            is_bound = found.dialect is not Dialect.AFFINE or is_valid_symbol(value)
            if is_bound and is_available(value, found.copy):
                return value
    return None


def _can_be_written(found: CopiedFill, target: MemRef) -> bool:
    copy, value = found.copy, found.value
    if isinstance(value, Value) and value.type != target.element:
        return False  # A `linalg.fill` converts its value.
    if copy.parent and copy.parent.name == "memref.alloca_scope":
        return False  # MLIR cannot lower a loop there, since that region must stay one block.
    if found.dialect is not Dialect.AFFINE or (copy.parent and is_function_like(copy.parent)):
        return True
    # Inside a loop, a new `memref.dim` need not be a valid symbol.
    dynamic = (axis for axis, size in enumerate(target.shape or ()) if size is None)
    return all(size_at_hand(found, axis) for axis in dynamic)


def copied_fill(copy: Op) -> CopiedFill | None:
    """Returns the fill that can replace the copy, if there is one. Call it inside a `budget`."""
    source, target = (use.value.type for use in copy.uses)
    if not isinstance(source, MemRef) or not isinstance(target, MemRef) or target.shape is None:
        return None
    if source.space != target.space or not isinstance(target.element, Scalar):
        return None  # A copy into another memory space may be the only way to write there.
    form = copy.scope.document.form_of(copy)
    if not isinstance(target.layout, Strided | None) or not form or form.root.all("attributes"):
        return None  # A tag on the copy may mean that a later pass looks for it.
    found = _of_constant(copy) or _after_fill(sides_of(copy)[0])
    return found if found and _can_be_written(found, target) else None
