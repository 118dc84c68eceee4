"""The dataflow that proofs rest on, against a simulation."""

from itertools import product
from random import Random

import islpy as isl
import pytest

from affine_lsp.equivalence.dataflow.last_writes import Timed, last_writes
from affine_lsp.equivalence.dataflow.sets import first_points
from affine_lsp.ir.affine import constant, divide, variable
from affine_lsp.polyhedral.sets.points import function_of

I, J = variable(0), variable(1)  # noqa: E741
POINTS = list(product(range(4), range(3)))
DOMAIN = "{ [i, j] : 0 <= i < 4 and 0 <= j < 3 }"


def subscript(random):
    expr = (
        I * random.choice([0, 1, 2, 4, -1]) + J * random.choice([0, 0, 1, 3]) + random.randrange(5)
    )
    kind = random.choice(["mod", "mod", "floordiv", None])
    return divide(kind, expr, constant(random.choice([2, 3, 6]))) if kind else expr


def access(random, position):
    """In one of two nests, each with two inner loops."""
    time = (constant(position // 4), I, constant(position // 2), J, constant(position))
    return (subscript(random), constant(random.randrange(2))), time


def at(exprs, point):
    return tuple(e.substitute(lambda k: constant(point[k])).const for e in exprs)


def timed(cells, time):
    return Timed(function_of(cells, 2).intersect_domain(isl.Set(DOMAIN)), time)


def simulated(read, writes):
    runs = [(at(t, p), at(c, p), k, p) for k, (c, t) in enumerate(writes) for p in POINTS]
    for point in POINTS:
        cell, time = at(read[0], point), at(read[1], point)
        earlier = [run for run in runs if run[1] == cell and run[0] < time]
        yield (point, *max(earlier)[2:]) if earlier else (point, None, ())


@pytest.mark.parametrize("seed", [*range(30), 430, 530, 836, 1029])  # isl errs on the last
def test_each_read_sees_the_last_write_to_its_cell(seed):
    random = Random(seed)
    accesses = [access(random, position) for position in range(8)]
    read = accesses.pop(random.randrange(2, 8))
    writes = [timed(*each) for each in accesses]
    seen, rest = last_writes(timed(*read), writes)
    found = [(point, None, ()) for point in first_points(rest, 10**6)]
    for write, pairs in seen.items():
        both = first_points(pairs.wrap().flatten(), 10**6)
        found += [(each[:2], writes.index(write), each[2:]) for each in both]
    assert sorted(found, key=lambda entry: entry[0]) == list(simulated(read, accesses))
