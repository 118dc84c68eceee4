"""The oracle itself: it follows real MLIR, and gets known dependences right."""

import pytest

from tests.enumeration.brute_force import Edge, edges, instances, nodes_in, parallel_loops
from tests.enumeration.expressions import applied_map, plus
from tests.enumeration.kernels import kernel_from_seed
from tests.enumeration.model import Access, Alloc, Kernel, Loop, Memref
from tests.execution.mlir_tools import RUNNER, mlir_opt, run_tool, runner_library

A = Memref("%a", (12,), "%a", (1,))
ODD_CELLS = Memref("%odd", (6,), "%a", (2,), offset=1)
SEEDS = range(150)


def in_loop(*body):
    return Kernel("", (Loop(1, "%i", (0,), (4,), 1, body),))


def test_a_recurrence_is_carried_at_its_distance():
    kernel = in_loop(Access(2, A, ("%i",), 1, False), Access(3, A, (plus("%i", 2),), 1, True))
    assert edges(kernel) == [Edge(3, 2, 1, "flow", ((2, 2),))]
    assert parallel_loops(kernel) == {1: False}


def test_lanes_overlap():
    assert edges(in_loop(Access(2, A, ("%i",), 3, True))) == [Edge(2, 2, 1, "output", ((1, 2),))]


def test_a_view_reaches_its_buffer():
    kernel = in_loop(Access(2, A, (3,), 1, False), Access(3, ODD_CELLS, ("%i",), 1, True))
    assert edges(kernel) == [
        Edge(2, 3, 1, "anti", ((1, 1),)),
        Edge(2, 3, 2, "anti", ((0, 0),)),
        Edge(3, 2, 1, "flow", ((1, 2),)),
    ]


def test_a_buffer_allocated_in_a_loop_carries_nothing():
    kernel = in_loop(Alloc("%a"), Access(3, A, (0,), 1, True), Access(4, A, (0,), 1, False))
    assert edges(kernel) == [Edge(3, 4, 2, "flow", ((0, 0),))]
    assert parallel_loops(kernel) == {1: True}


@pytest.mark.parametrize(
    "construct",
    [
        *("floordiv", "ceildiv", " mod ", " step 2", "max affine_map", "min affine_map", "else"),
        *("affine.apply", "affine.parallel (%i, %j)", "iter_args", "vector_load", "vector_store"),
        *("memref.cast", "memref.subview %view", "= memref.alloc"),
    ],
)
def test_kernels_use(construct):
    assert any(construct in kernel_from_seed(seed).text for seed in SEEDS)


def printing_its_accesses(kernel):
    lines = kernel.text.split("\n")
    for node in nodes_in(kernel.body):
        if isinstance(node, Access):
            for position, expression in enumerate((node.line, *node.subscripts)):
                name = f"%shown{node.line}_{position}"
                lines[node.line - 1] += (
                    f" {name} = affine.apply {applied_map([expression])}"
                    f" vector.print {name} : index"
                )
    return "\n".join(lines)


@pytest.mark.mlir
def test_mlir_makes_the_same_accesses_in_the_same_order():
    kernels = [kernel_from_seed(seed) for seed in SEEDS]
    types = "memref<12xi32>, memref<12xi32>, memref<6x8xi32>, memref<96xi8>"
    module = [
        *(printing_its_accesses(k).replace("@kernel", f"@k{n}") for n, k in enumerate(kernels)),
        "func.func @main() {",
        "%a = memref.alloc() : memref<12xi32>",
        "%m = memref.alloc() : memref<6x8xi32>",
        "%pool = memref.alloc() : memref<96xi8>",
        *(f"call @k{n}(%a, %a, %m, %pool) : ({types}) -> ()" for n in range(len(kernels))),
        "return }",
    ]
    passes = "lower-affine expand-strided-metadata lower-affine convert-scf-to-cf"
    passes += " convert-vector-to-llvm convert-to-llvm reconcile-unrealized-casts"
    lowered = mlir_opt("\n".join(module), [f"--{name}" for name in passes.split()])
    command = [RUNNER, "--O0", "--entry-point-result=void", f"--shared-libs={runner_library()}"]
    assert [int(word) for word in run_tool(command, lowered, 120).split()] == [
        number
        for kernel in kernels
        for instance in instances(kernel)
        for number in (instance.access.line, *instance.indices)
    ]
