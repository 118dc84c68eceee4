"""`verify` on what real passes write, judged by running both."""

import pytest

import affine_lsp
from benchmarks.verification.pairs import judged_by_harness, outputs_of
from tests.execution.generator.programs import program_from_seed

pytestmark = pytest.mark.mlir


@pytest.fixture(scope="module")
def outputs():
    programs = {f"seed {seed}": program_from_seed(seed, plain=True) for seed in range(8)}
    return judged_by_harness(list(outputs_of(programs)))


def is_proven(pair):
    return all(each.verdict == "equivalent" for each in affine_lsp.verify(pair.before, pair.after))


def test_right_outputs_are_proven_and_wrong_ones_never(outputs):
    proven = [pair for pair in outputs if is_proven(pair)]
    assert [pair for pair in proven if not pair.is_right] == []
    assert len(proven) >= 0.9 * sum(pair.is_right for pair in outputs) > 20
