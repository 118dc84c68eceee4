"""All the steps that a kernel can be made of, and how often each is picked."""

from tests.execution.generator import (
    blocks,
    branches,
    dynamic_views,
    endings,
    free_nests,
    index_arithmetic,
    indexing,
    listed_ops,
    lowered,
    numerical,
    odd_widths,
    outside,
    statements,
    steps,
    uncovered,
)
from tests.execution.generator.recipes import Dice
from tests.execution.generator.statements import Point
from tests.execution.generator.writer import Function

_ENCLOSED_WEIGHTS = {
    steps.through_temporary: 3,
    steps.through_existing_buffer: 3,
    steps.forwarding: 3,
    lowered.through_view: 1,
    lowered.through_copy: 2,
    branches.stored_in_arms: 1,
    free_nests.free_nest: 1,
}


def enclosed(out: Function, dice: Dice) -> None:
    """A step inside a time loop or a branch."""
    kind = dice.pick(("affine.for", "affine.for", "scf.for", "scf.if", "affine.if"))
    if kind == "scf.for":
        bounds = f"{out.constant(0, 'index')} to %n step {out.constant(2, 'index')}"
    else:
        bounds = f"0 to {dice.pick(('2', '%m'))}"
    with out.scope():
        if kind.endswith("for"):
            header = f"{kind} {out.fresh('time', may_number=False)} = {bounds}"
        else:
            header = "scf.if %flag" if kind == "scf.if" else statements.guard(out, dice, Point())
        with out.region(header):
            dice.weighted(_ENCLOSED_WEIGHTS)(out, dice)


_SCF_WEIGHTS = {
    free_nests.free_nest: 8,
    steps.through_temporary: 5,
    steps.through_existing_buffer: 3,
    steps.siblings: 2,
    steps.forwarding: 1,
    steps.vectors: 1,
    free_nests.large_nest: 2,
    numerical.contraction: 1,
    branches.stored_in_arms: 1,
    endings.checked_division: 1,
    dynamic_views.through_dynamic_view: 1,
}


def scf_nest(out: Function, dice: Dice) -> None:
    """A step as it stands in a pipeline that never enters the affine dialect, or only in part."""
    out.scf_depth = dice.pick((0, 0, 0, 0, 1, 2))
    dice.weighted(_SCF_WEIGHTS)(out, dice)
    out.scf_depth = None


def several_blocks(out: Function, dice: Dice) -> None:
    arrange = dice.pick(
        (blocks.out_of_order, blocks.out_of_order, blocks.branching, blocks.looping)
    )
    arrange(out, dice, lambda: dice.weighted(_ENCLOSED_WEIGHTS)(out, dice))


# The steps that mlir-opt's affine passes have something to say about.
AFFINE_WEIGHTS = {
    steps.through_temporary: 16,
    steps.through_layout: 8,
    steps.through_existing_buffer: 6,
    steps.forwarding: 8,
    steps.siblings: 2,
    steps.overwriting: 3,
    steps.vectors: 3,
    enclosed: 4,
    endings.checked_division: 2,
    endings.checked_invariant: 2,
    indexing.cast_offset: 2,
    indexing.grouped_subscripts: 2,
    indexing.two_totals: 1,
    indexing.across_rows: 1,
    indexing.crowded_line: 1,
    lowered.through_view: 5,
    lowered.through_pool: 3,
    lowered.through_copy: 4,
    lowered.copied_reshape: 1,
    lowered.constant_table: 2,
    lowered.scratch_cell: 2,
    lowered.part_read: 2,
    branches.stored_in_arms: 3,
    free_nests.free_nest: 22,
    free_nests.large_nest: 6,
}
STEP_WEIGHTS = AFFINE_WEIGHTS | {
    scf_nest: 14,
    numerical.contraction: 3,
    numerical.stencil_in_time: 1,
    numerical.factorization: 1,
    index_arithmetic.signed_subscripts: 5,
    several_blocks: 7,
    dynamic_views.through_dynamic_view: 5,
    listed_ops.listed_ops: 12,
    odd_widths.odd_width: 4,
    outside.outside_call: 4,
    uncovered.uncovered_attribute: 3,
}
STEPS = {step.__name__: step for step in STEP_WEIGHTS}
