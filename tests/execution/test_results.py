"""No edit changes what a program computes."""

from functools import partial

import pytest
from hypothesis import HealthCheck, Phase, given, settings

from tests.execution import product
from tests.execution.generator.programs import programs
from tests.execution.judge import judge, judge_seeds
from tests.execution.seeds import sample
from tests.execution.sequences import STEP_WEIGHTS

pytestmark = pytest.mark.mlir


def assert_no_faults(report):
    assert not report.faults, "\n".join(
        f"{fault}\n// Before\n{fault.before}\n// After\n{fault.after}"
        for fault in report.faults[:3]
    )
    assert report.verdicts.total() == report.edits_run


def test_fix_keeps_results_and_changes_most_programs():
    report = judge_seeds(sample(range(40)), product.fix_edits)
    assert_no_faults(report)
    assert report.changed >= 0.75 * report.programs


@pytest.mark.parametrize(("distinct", "seeds"), [(True, range(40, 48)), (None, range(55, 63))])
def test_results_are_kept_when_functions_are_cut_into_stretches(distinct, seeds):
    report = judge_seeds(seeds, partial(product.excerpt_edits, distinct=distinct))
    assert_no_faults(report)
    assert report.changed >= 0.5 * report.programs


def test_actions_of_every_kind_keep_results():
    report = judge_seeds(sample(range(100, 120)), partial(product.action_edits, limit=5))
    assert_no_faults(report)
    assert len(report.kinds) >= 12


@pytest.mark.parametrize(("distinct", "seeds"), [(False, range(200, 208)), (None, range(208, 220))])
def test_edits_hold_for_overlapping_arguments_that_nothing_rules_out(distinct, seeds):
    def edits(text):
        fixed = product.fix_edits(text, distinct=distinct)
        return fixed + product.action_edits(text, distinct=distinct, limit=3)

    report = judge_seeds(sample(seeds), edits)
    assert_no_faults(report)
    assert report.edits_run > report.programs


def test_sequences_of_steps_keep_results_and_try_every_step():
    report = judge_seeds(range(500, 518), product.sequence_edits, "free_nest")
    assert_no_faults(report)
    assert set(report.applied | report.refused) >= {*STEP_WEIGHTS, "recipe"} - {"raise"}
    assert set(report.applied) >= {"interchange", "tile", "distribute", "skew", "unroll", "peel"}


def test_raising_keeps_results_and_leaves_few_scf_loops():
    report = judge_seeds(sample(range(700, 716)), product.raising_edits, "scf_nest")
    assert_no_faults(report)
    assert report.applied["raise"] > 3 * report.refused["raise"]


def test_optimize_keeps_results_and_settles():
    report = judge_seeds(sample(range(600, 606)), product.optimize_edits, "large_nest")
    assert_no_faults(report)
    assert report.applied["optimize"] >= report.programs / 2


@settings(
    max_examples=len(sample(range(4))),
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],  # Shrinking by single runs of MLIR would take hours.
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.large_base_example],
)
@given(programs())
def test_edits_keep_the_results_of_a_drawn_program(text):
    edits = partial(product.sampled_edits, kinds=product.KINDS, actions=3, sequences=1)
    assert_no_faults(judge({0: text}, edits))
