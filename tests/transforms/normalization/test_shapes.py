"""Shapes and refusals against brute force."""

import random
from itertools import product

import pytest

from affine_lsp.ir.affine import AffineMap, constant, divide, variable
from affine_lsp.transforms.normalization.shapes import Defect, LayoutFault, evaluated, reshape


def any_result(dice, rank):
    expr = constant(dice.choice((0, 0, 0, 1, 9)))
    for axis in dice.sample(range(rank), dice.randint(1, rank)):
        term = variable(axis) + dice.choice((0, 0, 1))
        if kind := dice.choice(("", "", "floordiv", "ceildiv", "mod")):
            term = divide(kind, term, constant(dice.randint(2, 4)))
        expr += term * dice.choice((1, 1, 1, 2, 7, -1))
    return expr


def places(layout, sizes):
    points = (dict(enumerate(index)) for index in product(*map(range, sizes)))
    return [evaluated(layout.results, point) for point in points]


def any_layouts(seed):
    dice = random.Random(seed)
    for _ in range(60):
        rank = dice.randint(1, 2)
        layout = AffineMap(rank, 0, tuple(any_result(dice, rank) for _ in range(rank + 1)))
        yield layout, tuple(dice.randint(1, 6) for _ in range(rank))


@pytest.mark.parametrize("seed", range(4))
def test_static_extents_are_exact_and_refusals_are_true(seed):
    for layout, shape in any_layouts(seed):
        cells, outcome = places(layout, shape), reshape(shape, layout)
        if min(map(min, cells)) < 0:
            assert outcome.defect is Defect.NEGATIVE
            assert min(outcome.place) < 0
        elif len(set(cells)) < len(cells):
            assert outcome.defect is Defect.OVERLAP
            assert cells.count(outcome.place) > 1
        else:
            for result, column, extent in zip(layout.results, zip(*cells), outcome.shape):
                tile = next(iter(result.terms))
                is_tile = getattr(tile, "kind", "") == "mod" and result == variable(tile)
                assert extent == (tile.divisor if is_tile else max(column) + 1)


@pytest.mark.parametrize("seed", range(4))
def test_dynamic_extents_hold_every_element_and_are_never_negative(seed):
    checked = 0
    for layout, shape in any_layouts(seed):
        outcome = reshape((None, *shape[1:]), layout)
        for size in () if isinstance(outcome, LayoutFault) else range(9):
            sizes = (size, *shape[1:])
            extents = [e.as_constant for e in outcome.extents_for(list(map(constant, sizes)))]
            assert all(e >= 0 or axis in outcome.clamped for axis, e in enumerate(extents))
            for place in places(layout, sizes):
                assert all(0 <= index < extent for index, extent in zip(place, extents))
                checked += 1
    assert checked
