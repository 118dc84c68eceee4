"""What is proven without isl agrees with enumeration."""

from itertools import product
from random import Random

from affine_lsp.ir.affine import constant, divide, total, variable
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.accesses import all_accesses
from affine_lsp.ir.memory.inequalities import is_nonnegative
from affine_lsp.ir.memory.injectivity import is_injective
from tests.enumeration.brute_force import instances
from tests.enumeration.kernels import kernel_from_seed


def test_no_false_bound_is_proven_and_most_true_ones_are():
    tight, proven = 0, 0
    for kernel in map(kernel_from_seed, range(120)):
        runs, document = instances(kernel), Document(kernel.text)
        for access in (access for top in document.nests() for access in all_accesses(top)):
            line = kernel.line_at(access.op.start)
            for axis, subscript in enumerate(access.subscripts):
                if values := [run.indices[axis] for run in runs if run.access.line == line]:
                    for room in (subscript - min(values), -subscript + max(values)):
                        assert not is_nonnegative(room - 1, access.domain), (line, kernel)
                        tight, proven = tight + 1, proven + is_nonnegative(room, access.domain)
    assert proven > 0.8 * tight > 500


def random_layout(random):
    def linear():
        return total(variable(axis) * random.choice((0, 1, 1, 2, 4, -1)) for axis in range(2))

    shared, divisor = linear(), constant(random.choice((2, 4)))
    choices = [linear(), linear(), *(divide(kind, shared, divisor) for kind in ("mod", "floordiv"))]
    return tuple(random.sample(choices, random.randint(1, 3)))


def test_no_layout_is_wrongly_proven_injective():
    random, proven = Random(0), 0
    for _ in range(1500):
        results, shape = random_layout(random), (random.randint(1, 5), random.randint(1, 5))
        if is_injective(results, shape):
            proven += 1
            points = [dict(enumerate(map(constant, at))) for at in product(*map(range, shape))]
            cells = {tuple(result.substitute(at.get) for result in results) for at in points}
            assert len(cells) == len(points), (results, shape)
    assert proven > 300
