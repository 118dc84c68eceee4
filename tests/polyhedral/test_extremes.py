"""Relations on which isl's own `lexmax` is wrong, or spoils its operand."""

from itertools import product

import islpy as isl
import pytest

from affine_lsp.equivalence.dataflow.sets import first_points
from affine_lsp.ir.affine import constant, divide, variable
from affine_lsp.polyhedral.sets.extremes import lexmax
from affine_lsp.polyhedral.sets.points import function_of

ROW, COLUMN = variable(0), variable(1)
POINTS = list(product(range(4), range(3)))


def mod(expr, divisor):
    return divide("mod", expr, constant(divisor))


def points_of(relation):
    return first_points(relation.wrap().flatten(), 10**6)


@pytest.mark.parametrize(
    ("read", "write", "meet"),
    [
        (
            mod(ROW * 2 + COLUMN + 2, 6),
            mod(COLUMN * 3 + 3, 2),
            lambda i, j, _, k: (2 * i + j + 2) % 6 == (3 * k + 3) % 2,
        ),
        (
            COLUMN + divide("floordiv", ROW * 4 + 2, constant(3)),
            mod(COLUMN * 3, 6),
            lambda i, j, _, k: j + (4 * i + 2) // 3 == 3 * k % 6,
        ),
    ],
)
def test_lexmax_is_right_under_a_mod_and_leaves_its_operand_alone(read, write, meet):
    box = isl.Set("{ [i, j] : 0 <= i < 4 and 0 <= j < 3 }")
    reads, writes = (function_of((expr,), 2).intersect_domain(box) for expr in (read, write))
    relation = reads.apply_range(writes.reverse())
    pairs = [p + q for p, q in product(POINTS, POINTS) if meet(*p, *q)]
    assert points_of(lexmax(relation)) == list({pair[:2]: pair for pair in pairs}.values())
    assert points_of(relation) == pairs
