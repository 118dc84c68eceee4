"""No edit changes what a program computes."""

import pytest
from hypothesis import HealthCheck, given, settings

from tests.execution import product
from tests.execution.generator.programs import programs
from tests.execution.judge import judge, judge_seeds

pytestmark = pytest.mark.mlir


def assert_no_faults(report):
    assert not report.faults, "\n".join(
        f"{fault}\n// Before\n{fault.before}\n// After\n{fault.after}"
        for fault in report.faults[:3]
    )


def test_fix_keeps_results_and_changes_most_programs():
    report = judge_seeds(range(80), product.fix_edits)
    assert_no_faults(report)
    assert report.changed >= 0.8 * report.programs


def test_every_action_keeps_results():
    report = judge_seeds(range(100, 125), product.action_edits)
    assert_no_faults(report)
    assert report.edits_run > report.programs


def test_edits_hold_for_aliased_arguments_without_the_assumption():
    def edits(text):
        fixed = product.fix_edits(text, allows_aliasing=True)
        return fixed + product.action_edits(text, allows_aliasing=True)

    report = judge_seeds(range(200, 225), edits)
    assert_no_faults(report)
    assert report.edits_run > report.programs


@settings(
    max_examples=8,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.large_base_example],
)
@given(programs())
def test_all_edits_keep_the_results_of_a_drawn_program(text):
    assert_no_faults(judge({0: text}, product.all_edits))
