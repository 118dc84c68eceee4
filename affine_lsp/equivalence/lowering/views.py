"""Lowers the ops that allocate memrefs, take views of them, and ask for their shapes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from affine_lsp.equivalence.lowering.accesses import require_aligned
from affine_lsp.equivalence.lowering.layouts import (
    belies_its_type,
    dense_strides,
    followed_type,
    new_view,
    strides_of,
)
from affine_lsp.equivalence.lowering.meanings import Meaning, Memref
from affine_lsp.equivalence.lowering.reshaping import (
    delinearized,
    linearized,
    ranges_in,
    require_equal,
    reshaped,
)
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.model.long_division import long_division
from affine_lsp.equivalence.model.piecewise import is_affine, maximum, variables_in
from affine_lsp.equivalence.model.program import Misuse, View, axes, lanes_of, scalar_in
from affine_lsp.equivalence.model.terms import Buffer, Builtin, Index, Operation, tuple_of
from affine_lsp.ir.affine import Expr, constant, divide, total
from affine_lsp.ir.memory.compose import kept_axes
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Allocation, Computed, Op, Permutation, StridedView
from affine_lsp.ir.structure.headers import Header, read_with
from affine_lsp.ir.types import MemRef, Scalar

_WORKGROUP_SPACE = "3"
_PLAIN_WIDTHS = (None, 8, 16, 32, 64)


def _is_shared_by_threads(op: Op, kind: MemRef) -> bool:
    """Tells whether one thread may read what another has stored, after a barrier."""
    is_named = bool(kind.space) and not kind.space.isdigit() and "private" not in kind.space
    users = (use.op for result in op.results for use in result.uses)
    is_read = not all(effect_of(user) in (Effect.STORE, Effect.FREE) for user in users)
    return (kind.space == _WORKGROUP_SPACE or is_named) and is_read


def _sizes(kind: MemRef, dynamic: Sequence[Expr]) -> tuple[Expr, ...] | None:
    shape, given = kind.shape or (), iter(dynamic)
    if shape.count(None) != len(dynamic):
        return None
    return tuple(next(given) if size is None else constant(size) for size in shape)


def lower_allocation(state: Lowering, op: Op, data: Allocation) -> list[Meaning] | None:
    builder, kind = state.builder, followed_type(op.result_types[0])
    dynamic = state.exprs([use.value.expr for use in data.sizes], op)
    if kind is None or (sizes := _sizes(kind, dynamic)) is None:
        return None
    name = op.results[0].spelling if op.results else "a memref"
    builder.require(Misuse.NEGATIVE_SIZE, sizes, op, name)
    view = new_view(builder, name, kind, sizes)
    buffer = state.memory.add(view.buffer)
    buffer.definition, buffer.alignment = op, int(op.flags.get("alignment", 1))
    symbols = [state.term(use.value, op) for use in data.symbols]
    labels = repr(kind.layout), kind.space, str(buffer.alignment)
    buffer.identity = tuple_of((*map(builder.term_of, sizes), *symbols), *labels)
    if has_trait(op, Trait.ON_STACK):
        state.frames[-1].append(buffer)
    if _is_shared_by_threads(op, kind):
        state.effects.scratch.add(buffer)
    if _is_shared_by_threads(op, kind) or op in state.hindsight.escaping:
        state.effects.expose(buffer)
    return [Memref.of(view)]


def lower_device_allocation(state: Lowering, op: Op) -> list[Meaning] | None:
    """The host cannot always reach such memory. So the first version has to allocate it too."""
    kind = followed_type(op.result_types[0])
    if kind is None or kind.layout or len(op.uses) != (kind.shape or ()).count(None):
        return None
    header = state.version.definitions.header_fingerprint(op)
    state.builder.precondition(f"memory of the device, `{kind.text}`", [tuple_of([], header)], op)
    return lower_allocation(state, op, Allocation(tuple(op.uses), ()))


def _cast(state: Lowering, op: Op, parent: View, kind: MemRef) -> View | None:
    """What the new type says of the sizes, the strides and the offset has to be true."""
    if kind.shape is None:
        return parent
    if len(kind.shape) != len(parent.sizes) or kind.element != parent.type.element:
        return None
    sizes = tuple(own if n is None else constant(n) for own, n in zip(parent.sizes, kind.shape))
    for old, new in zip(parent.sizes, sizes):
        require_equal(state, old, new, parent, op)
    if belies_its_type(state.builder, parent) and kind.layout is None:
        # Fixed sizes also fix the strides of the axes before them.
        for axis, (own, dense) in enumerate(zip(parent.strides, dense_strides(sizes))):
            if own and None not in kind.shape[axis + 1 :] and sizes[axis] != constant(1):
                require_equal(state, own, dense, parent, op)
    if kind.layout == parent.type.layout:
        return replace(parent, sizes=sizes, type=kind)
    strides, offset = strides_of(kind, sizes)
    is_strided = kind.layout is None or len(kind.layout_map.results if kind.layout_map else ()) == 1
    if not is_strided:
        return None
    numbers, is_known = [], True
    extents = (*sizes, None)
    for own, claimed, size in zip((*parent.strides, parent.offset), (*strides, offset), extents):
        if claimed and own and size != constant(1):  # Nothing moves along an axis of one cell.
            require_equal(state, own, claimed, parent, op)
        is_known &= bool(own or not claimed)
        numbers.append(claimed or own)
    if not is_known:
        claim = f"the strides and the offset of `{kind.text}`"
        state.builder.precondition(claim, [state.memory.reference(parent)], op)
    return View(parent.buffer, parent.cells, sizes, kind, tuple(numbers[:-1]), numbers[-1])


def _with_lanes(parent: View, subscripts: Sequence[Expr], rank: int) -> tuple[Expr, ...]:
    """Returns the cells of a view of that rank, from its subscripts in the parent."""
    return parent.locate((*subscripts, *axes(rank + len(parent.lanes))[rank:]))


def _subview(state: Lowering, op: Op, parent: View, kind: MemRef, data: StridedView) -> View | None:
    builder, kept = state.builder, kept_axes(data, kind.shape or ())
    offsets, sizes, steps = (state.exprs(e, op) for e in (data.offsets, data.sizes, data.strides))
    if kept is None or {len(offsets), len(sizes), len(steps)} != {len(parent.sizes)}:
        return None
    builder.require(Misuse.NEGATIVE_SIZE, list(filter(is_affine, sizes)), op, parent.buffer.name)
    for offset, size, step, bound in zip(offsets, sizes, steps, parent.sizes):
        last = offset + (size - 1) * step
        # An empty view may start anywhere.
        margins = [maximum([margin, -size]) for margin in (offset, last, bound - last - 1)]
        if all(map(is_affine, margins)):
            builder.require(Misuse.VIEW_OUT_OF_BOUNDS, margins, op, parent.buffer.name)
    along = dict(zip(kept, axes(len(kept))))
    subscripts = [
        offset + along.get(axis, constant(0)) * step
        for axis, (offset, step) in enumerate(zip(offsets, steps))
    ]
    strides = [stride and stride * step for stride, step in zip(parent.strides, steps)]
    start = parent.offset
    for offset, stride in zip(offsets, parent.strides):
        if offset != constant(0):
            start = start and stride and start + offset * stride
    cells = _with_lanes(parent, subscripts, len(kept))
    own_sizes, own_strides = tuple(sizes[k] for k in kept), tuple(strides[k] for k in kept)
    return View(parent.buffer, cells, own_sizes, kind, own_strides, start)


def _transposed(parent: View, kind: MemRef, order: Sequence[int]) -> View | None:
    rank = len(parent.sizes)
    if sorted(order) != list(range(rank)):
        return None
    cells = _with_lanes(parent, [axes(rank)[order.index(axis)] for axis in range(rank)], rank)
    sizes, strides = tuple(parent.sizes[k] for k in order), tuple(parent.strides[k] for k in order)
    return View(parent.buffer, cells, sizes, kind, strides, parent.offset)


def _has_known_addresses(view: View) -> bool:
    buffer = view.buffer
    is_laid_out = buffer.is_dense or buffer.strided is not None
    return view.origin is not None if buffer.base else is_laid_out


def _strided_cells(state: Lowering, buffer: Buffer, address: Expr) -> list[Expr] | None:
    """Returns the subscripts of an argument with strides whose cell has this address."""
    assert buffer.strided
    (strides, offset), cells = buffer.strided, dict[int, Expr]()
    rest = address - offset
    for axis, stride in sorted(enumerate(strides), key=lambda s: (not s[1].terms, -s[1].const)):
        if stride.terms and (digits := long_division(state.builder, rest, stride)):
            cells[axis], rest = digits
        elif stride.const > 0:
            cells[axis], rest = divide("floordiv", rest, stride), divide("mod", rest, stride)
    # What is left of a stride or of the offset in a subscript would make it name another cell.
    numbers = {atom for each in (*strides, offset) for atom in each.terms}
    atoms = (atom for cell in cells.values() for atom in variables_in(cell))
    factors = (each for atom in atoms for each in state.builder.parameters.factors_of(atom))
    if rest != constant(0) or len(cells) < len(strides) or not numbers.isdisjoint(factors):
        return None
    return [cells[axis] for axis in range(len(strides))]


def _cells_along_own_axes(
    buffer: Buffer, offset: Expr, sizes: Sequence[Expr], strides: Sequence[Expr]
) -> list[Expr] | None:
    """Returns the subscripts if a view only permutes axes, or adds and drops some of size 1."""
    assert buffer.strided
    own_strides, own_offset = buffer.strided
    own, one = list(zip(buffer.sizes, own_strides)), constant(1)
    given = [each for each in zip(sizes, strides) if each[0] != one]
    subscripts = dict[object, Expr](zip(zip(sizes, strides), axes(len(sizes))))
    is_permutation = Counter(given) == Counter(each for each in own if each[0] != one)
    if offset != own_offset or not is_permutation or len(set(given)) < len(given):
        return None
    return [constant(0) if each[0] == one else subscripts[each] for each in own]


def _reinterpreted(
    state: Lowering, op: Op, parent: View, kind: MemRef, data: StridedView
) -> View | None:
    """It counts from the start of the allocation, whatever views lie between."""
    buffer, lanes = parent.buffer, len(parent.lanes)
    offsets, sizes, strides = (state.exprs(e, op) for e in (data.offsets, data.sizes, data.strides))
    is_alike = kind.element == parent.type.element and _has_known_addresses(parent)
    if not is_alike or len(offsets) != 1 or {len(sizes), len(strides)} != {len(kind.shape or ())}:
        return None
    extents = list(filter(None, buffer.sizes))
    subscripts = axes(len(sizes) + lanes)
    moving = (k for k, size in enumerate(sizes) if size != constant(1) or k == len(sizes) - 1)
    address = offsets[0] + total(subscripts[axis] * strides[axis] for axis in moving)
    rows = extents[: len(extents) - lanes]
    if not rows:
        return None
    if parent.origin is not None:
        return View(
            buffer, (parent.origin + address,), sizes, kind, strides, offsets[0], parent.origin
        )
    if not buffer.is_dense:
        cells = _cells_along_own_axes(buffer, offsets[0], sizes, strides)
        if cells is None:
            # A subscript past its axis may name another cell, so these cells are only a guess.
            digits, state.builder.program.needs_digits = state.memory.digits, True
            is_followed = digits.is_on and digits.may_guess
            cells = _strided_cells(state, buffer, address) if is_followed else None
    elif (sizes, strides, offsets[0]) == (tuple(rows), dense_strides(rows), constant(0)):
        cells = list(subscripts[: len(sizes)])
    else:
        cells = delinearized(address, rows, ranges_in(sizes))
    if cells is None:
        return None
    return View(buffer, (*cells, *subscripts[len(sizes) :]), sizes, kind, strides, offsets[0])


def _pooled(state: Lowering, op: Op, parent: View, kind: MemRef) -> View | None:
    """All views of one pool that have one type of elements share a buffer of that type."""
    pool, element = parent.buffer, kind.element
    shift, *dynamic = state.exprs([use.value.expr for use in op.uses[1:]], op)
    sizes, is_plain = _sizes(kind, dynamic), parent.is_whole and pool.is_dense and not pool.base
    if not isinstance(element, Scalar) or element.bits not in _PLAIN_WIDTHS or sizes is None:
        return None
    width = constant(element.bytes or 1)
    if not is_plain or kind.layout or divide("mod", shift, width) != constant(0):
        return None
    typed = state.pools.get((pool, element))
    if typed is None:
        cells = (divide("floordiv", parent.sizes[0], width),)
        typed = Buffer(pool.name, element, cells, pool.home, pool.guard, pool.born, pool.identity)
        typed.base, typed.is_pooled = pool, True
        if pool.contents:
            typed.contents = Operation(Builtin.INITIAL, element, (*pool.contents.attributes, "as"))
        state.pools[pool, element] = state.memory.add(typed)
    origin = divide("floordiv", shift, width)
    cell = origin + linearized(axes(len(sizes)), sizes)
    return View(typed, (cell,), sizes, kind, dense_strides(sizes), constant(0), origin)


def _regrouped_lanes(parent: View, kind: MemRef) -> View | None:
    """A `vector.type_cast` moves axes between the memref and its elements."""
    shape, lanes = kind.shape or (), lanes_of(kind.element)
    sizes = tuple(constant(size or 0) for size in shape)
    is_alike = scalar_in(kind.element) == scalar_in(parent.type.element) and None not in shape
    if not is_alike or (*sizes, *map(constant, lanes)) != parent.extents:
        return None
    # Rows of a vector are padded, so the last axis has to be one of lanes on both sides.
    if not lanes or not parent.lanes or parent.type.layout or kind.layout:
        return None
    return View(parent.buffer, parent.cells, sizes, kind, (None,) * len(sizes), None)


def _alignment_in(header: Header) -> int:
    if "alignment" in header.attributes:
        return header.integers("alignment")[0]
    return int(header.words[header.kinds.index("INT")], 0)


def _view(state: Lowering, op: Op, parent: View) -> View | None:
    data = op.data
    if has_trait(op, Trait.ASSUMES_ALIGNMENT):
        if (alignment := read_with(_alignment_in, op)) is None:
            return None
        require_aligned(state, parent, [constant(0)] * len(parent.sizes), alignment, op)
        return parent
    kind = op.result_types[0] if op.result_types else None
    if has_trait(op, Trait.RENAMING_VIEW) and isinstance(kind, MemRef):
        if op.uses[0].value in state.unranked:
            assert parent.buffer.identity
            state.builder.precondition(f"a `{kind.text}`", [parent.buffer.identity], op)
        return _cast(state, op, parent, kind)
    if (kind := followed_type(kind)) is None:
        return None
    if has_trait(op, Trait.AT_BYTE_OFFSET):
        return _pooled(state, op, parent, kind)
    if has_trait(op, Trait.RETYPES):
        return _regrouped_lanes(parent, kind)
    if isinstance(data, StridedView):
        lower = _reinterpreted if has_trait(op, Trait.FROM_BASE) else _subview
        return lower(state, op, parent, kind, data)
    if isinstance(data, Permutation):
        return _transposed(parent, kind, data.axes)
    return reshaped(state, op, parent, kind)


def lower_view(state: Lowering, op: Op) -> list[Meaning] | None:
    builder, views = state.builder, []
    for cases, parent in state.memref(op.uses[0].value, op).alternatives:
        with builder.where(cases):
            if (view := _view(state, op, parent)) is None:
                return None
        views.append((cases, view))
    return [Memref(tuple(views))]


def lower_metadata(state: Lowering, op: Op) -> list[Meaning] | None:
    """Lowers a `memref.extract_strided_metadata`, whose first result only a cast can use."""
    view, kind = state.view(op.uses[0].value, op), followed_type(op.result_types[0])
    # A view may take the stride of an axis of size 1 from a neighbour, so only its type tells it.
    stated = view.strides if view.is_whole else strides_of(view.type, view.sizes)[0]
    strides = (a if n == constant(1) else b for n, a, b in zip(view.sizes, stated, view.strides))
    numbers = list(filter(None, (view.offset, *view.sizes, *strides)))
    buffer = view.buffer
    if kind is None or len(numbers) <= 2 * len(view.sizes) or not _has_known_addresses(view):
        return None
    users = (use.op for use in op.results[0].uses)
    if not buffer.is_dense and not all(has_trait(user, Trait.FROM_BASE) for user in users):
        return None
    cells = (*[constant(0)] * (len(buffer.sizes) - len(view.lanes)), *axes(len(view.lanes)))
    base = View(buffer, cells, (), kind, (), constant(0), view.origin)
    return [Memref.of(base), *map(state.builder.term_of, numbers)]


def lower_inspection(state: Lowering, op: Op) -> list[Meaning] | None:
    """Lowers a `memref.dim` or a `memref.rank`."""
    builder, alternatives = state.builder, state.memref(op.uses[0].value, op).alternatives
    if not has_trait(op, Trait.SIZE_OF_AXIS):
        return None if alternatives[1:] else [Index(constant(len(alternatives[0][1].sizes)))]
    spelled = op.data.exprs[0] if isinstance(op.data, Computed) else op.uses[-1].value.expr
    axis = state.value_of(spelled, op).as_constant
    if axis is None or not all(0 <= axis < len(view.sizes) for _, view in alternatives):
        return None
    size = builder.term_of(alternatives[-1][1].sizes[axis])
    for cases, view in alternatives[-2::-1]:
        size = builder.select(cases, builder.term_of(view.sizes[axis]), size, op.result_types[0])
    return [size]
