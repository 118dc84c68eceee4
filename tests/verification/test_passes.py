"""A small part of `python -m benchmarks.verification`, which judges by execution."""

import pytest

from benchmarks.verification import rows, table
from benchmarks.verification.stock import ON_AFFINE, linalg_kernels
from tests.execution.generator.programs import program_from_seed

pytestmark = pytest.mark.mlir


def test_right_outputs_are_proven_and_wrong_ones_never():
    results = rows.stock_outputs("quantized", linalg_kernels()["quantized"], ON_AFFINE[:2])
    for seed in range(2):
        results += rows.stock_outputs(
            str(seed), program_from_seed(seed, plain=True), ON_AFFINE[4:5]
        )
    assert [table.note_on(each) for each in results if each.is_false or each.faults] == []
    right = [each.verdict for each in results if each.differs is False]
    assert len(right) >= 15
    assert right.count("equivalent") >= 0.9 * len(right)


def test_the_line_of_a_mistake_is_named():
    results = rows.mistakes("dense", linalg_kernels()["dense, fixed sizes"])
    assert [table.note_on(each) for each in results if table.falls_short("mistakes", each)] == []
    assert sum(each.names_line for each in results) > 3
