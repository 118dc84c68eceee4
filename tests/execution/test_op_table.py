"""The generator writes every op of the op table, with every attribute and type of its model."""

import re
from functools import partial

import pytest

from affine_lsp.ir.coverage import COVERAGE
from affine_lsp.ir.op_table import OPS
from tests.execution import product
from tests.execution.generator.catalogue import STEPS
from tests.execution.generator.listed_ops import write_cases
from tests.execution.generator.op_cases import FLAGS_NOT_RUN, NOT_RUN, SAMPLES, cases_of
from tests.execution.generator.programs import build_program, program_from_seed
from tests.execution.generator.recipes import recipe_from_seed
from tests.execution.judge import judge
from tests.execution.test_results import assert_no_faults

CASES = [case for op in SAMPLES for case in cases_of(op)]
CASES_PER_PROGRAM = 12
# These go without their dialect in the generator's text.
SHORT_NAMES = {"builtin.module": "module", "func.return": "return"}


@pytest.fixture(scope="module")
def programs():
    """All cases, in as few programs as will hold them."""
    groups = (CASES[at : at + CASES_PER_PROGRAM] for at in range(0, len(CASES), CASES_PER_PROGRAM))
    return {
        seed: build_program(recipe_from_seed(seed)[:2], partial(write_cases, cases=group))
        for seed, group in enumerate(groups)
    }


@pytest.fixture(scope="module")
def lines_by_op(programs):
    """For each op, the lines that have it. A line that closes a region counts as its opening's."""
    found = {}
    focused = (program_from_seed(seed, step) for step in STEPS for seed in range(20))
    for text in (*programs.values(), *focused):
        openings = []
        for line in text.split("\n"):
            line = openings.pop() + line if line.lstrip().startswith("}") and openings else line
            openings += [line] * line.partition("//")[0].rstrip().endswith("{")
            for word in re.findall(r"(?<![%@])\b[a-z][\w.]+", line):
                found.setdefault(word, set()).add(line)
    return {op: found.get(SHORT_NAMES.get(op, op), set()) for op in OPS}


def test_every_op_is_generated_or_has_a_reason_not_to_be(lines_by_op):
    """To mend a failure, add a sample to `op_samples.toml`, or a reason to `op_cases.py`."""
    assert {op for op, lines in lines_by_op.items() if not lines} == NOT_RUN.keys() & OPS.keys()


def test_every_attribute_and_type_is_generated_or_has_a_reason_not_to_be(lines_by_op):
    missing = []
    for op in sorted(COVERAGE.keys() & OPS.keys() - NOT_RUN.keys()):
        row = COVERAGE[op]
        flags = [flag for flag in row.flags + row.unmodelled if flag.name not in FLAGS_NOT_RUN]
        spellings = {flag.name: flag.examples or (flag.name,) for flag in flags}
        if row.types:
            spellings |= {each: (each,) for each in row.types.covered + row.types.uncovered}
        missing += [
            f"{op}: {name}"
            for name, texts in spellings.items()
            if not any(text in line for text in texts for line in lines_by_op[op])
        ]
    assert missing == []


@pytest.mark.mlir
def test_fix_keeps_the_results_of_every_op(programs):
    report = judge(programs, product.fix_edits)
    assert_no_faults(report)
    assert report.changed > report.programs / 2
