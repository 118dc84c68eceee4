"""A quick, seeded part of `python -m tests.verification.mutants`."""

import os
from itertools import islice
from pathlib import Path
from random import Random

import pytest

from tests.verification.mutants import (
    complaints,
    corpus_programs,
    generated_programs,
    judged_in_batches,
)

pytestmark = pytest.mark.mlir


def check(programs):
    judgements = list(judged_in_batches(programs, Random(0)))
    assert [line for each in judgements for line in complaints(each)] == []
    confirmed = [
        each for each in judgements if each.verdict.verdict == "different" and each.differs
    ]
    assert len(confirmed) > len(judgements) / 4


def test_verdicts_on_mutants_of_generated_programs():
    check(generated_programs([1, 2, 3]))


@pytest.mark.skipif(
    not os.environ.get("AFFINE_LSP_CORPUS"), reason="AFFINE_LSP_CORPUS names no folder"
)
def test_verdicts_on_mutants_of_the_corpus():
    check(islice(corpus_programs(Path(os.environ["AFFINE_LSP_CORPUS"]), Random(0)), 8))
