"""Every kind of view, as text and as the addresses that MLIR gives it.

Each function returns the op's text after `=` with the new memref, or None if it does not apply.
"""

from dataclasses import replace
from math import prod

from tests.enumeration.model import dense_strides


def _factorings(size):
    return [(outer, size // outer) for outer in range(1, size + 1) if size % outer == 0]


def cast(random, source):
    if not source.is_dense:
        return None
    view = replace(source, spelled=f"memref<{'?x' * len(source.shape)}i{source.bits}>")
    return f"memref.cast {source.name} : {source.type} to {view.type}", view


def subview(random, source):
    starts = [random.randrange(min(extent, 3)) for extent in source.shape]
    steps = [random.choice((1, 1, 2)) for _ in source.shape]
    sizes = [len(range(*window)) for window in zip(starts, source.shape, steps)]
    dropped = int(len(sizes) > 1 and sizes[1] > 1 and random.randrange(3) == 2)
    sizes[:dropped] = [1] * dropped
    view = replace(
        source,
        shape=tuple(sizes[dropped:]),
        strides=tuple(stride * step for stride, step in zip(source.strides, steps))[dropped:],
        offset=source.offset + sum(k * stride for k, stride in zip(starts, source.strides)),
    )
    window = f"{source.name}{starts} {sizes} {steps}"
    return f"memref.subview {window} : {source.type} to {view.type}", view


def transpose(random, source):
    rank = len(source.shape)
    if rank < 2:
        return None
    axes = random.sample(range(rank), rank)
    shape, strides = (tuple(old[k] for k in axes) for old in (source.shape, source.strides))
    view = replace(source, shape=shape, strides=strides)
    before, after = (", ".join(f"d{k}" for k in order) for order in (range(rank), axes))
    permutation = f"({before}) -> ({after})"
    return f"memref.transpose {source.name} {permutation} : {source.type} to {view.type}", view


def _groups(rank, pair):
    """Of `rank` axes, with `pair` and the next together."""
    return [[k, k + 1] if k == pair else [k] for k in range(rank) if k != pair + 1]


def expand_shape(random, source):
    if len(source.shape) > 2:
        return None
    axis = random.randrange(len(source.shape))
    parts, stride = random.choice(_factorings(source.shape[axis])), source.strides[axis]
    shape = (*source.shape[:axis], *parts, *source.shape[axis + 1 :])
    strides = (*source.strides[:axis], stride * parts[1], *source.strides[axis:])
    view = replace(source, shape=shape, strides=strides)
    parts = f"{_groups(len(shape), axis)} output_shape {list(shape)}"
    return f"memref.expand_shape {source.name} {parts} : {source.type} into {view.type}", view


def collapse_shape(random, source):
    shape, strides = source.shape, source.strides
    joinable = [k for k in range(len(shape) - 1) if strides[k] == strides[k + 1] * shape[k + 1]]
    if not joinable:
        return None
    axis = random.choice(joinable)
    view = replace(
        source,
        shape=(*shape[:axis], shape[axis] * shape[axis + 1], *shape[axis + 2 :]),
        strides=(*strides[:axis], *strides[axis + 1 :]),
    )
    groups = _groups(len(shape), axis)
    return f"memref.collapse_shape {source.name} {groups} : {source.type} into {view.type}", view


def reinterpret_cast(random, source):
    """Its rows may overlap, and it may reach cells that its source does not."""
    shape = random.choice(((6,), (2, 3), (3, 4), (1, 4), (2, 2, 2)))
    strides = dense_strides(shape)
    if random.randrange(2):
        strides = (random.choice((1, 2, 5)), *strides[1:])
    spare = source.room - 1 - sum((n - 1) * stride for n, stride in zip(shape, strides))
    if spare < 0:
        return None
    view = replace(source, shape=shape, strides=strides, offset=random.randrange(spare + 1))
    layout = f"offset: [{view.offset}], sizes: {list(shape)}, strides: {list(strides)}"
    return f"memref.reinterpret_cast {source.name} to {layout} : {source.type} to {view.type}", view


def byte_view(random, pool, shift, base):
    """`shift` names the offset whose value is `base`."""
    shape, bits = random.choice(((6,), (2, 3), (4,))), random.choice((32, 32, 32, 16, 64))
    strides = dense_strides(shape)
    view = replace(pool, shape=shape, strides=strides, bits=bits, base=base, room=prod(shape))
    return f"memref.view {pool.name}[{shift}][] : {pool.type} to {view.type}", view


KINDS = (subview, cast, transpose, expand_shape, collapse_shape, reinterpret_cast)
