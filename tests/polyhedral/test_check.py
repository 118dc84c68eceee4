"""Hands `check` changes that are right, and changes that are wrong by a little."""

from dataclasses import replace

import pytest

from affine_lsp.ir.affine import constant
from affine_lsp.ir.document import Document
from affine_lsp.polyhedral.analysis.examples import witness_in
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.check import Proven, check
from affine_lsp.polyhedral.function.liveness import dead_and_fresh
from affine_lsp.polyhedral.generation.codegen import For, If, walk_code
from affine_lsp.polyhedral.legality.verdicts import Fault, Refuted, Unknown
from affine_lsp.polyhedral.model.extraction import Surroundings, region_of
from affine_lsp.polyhedral.schedule import (
    Axis,
    Band,
    Change,
    Storage,
    band,
    run,
    with_carried_values,
)

V = "memref<16xi32>"
RECURRENCE = f"""affine.for %i = 1 to 16 {{
  %v = affine.load %a[%i - 1] : {V}
  affine.store %v, %a[%i] : {V}
}}"""
COPY = RECURRENCE.replace("%a[%i] ", "%b[%i] ")
STENCIL = f"""%t = memref.alloc() : {V}
affine.for %i = 0 to 16 {{
  %v = affine.load %a[%i] : {V}
  affine.store %v, %t[%i] : {V}
}}
affine.for %j = 0 to 14 {{
  %l = affine.load %t[%j] : {V}
  %r = affine.load %t[%j + 2] : {V}
  %s = arith.addi %l, %r : i32
  affine.store %s, %b[%j] : {V}
}}"""


def region(body, arguments=f"%a: {V}, %b: {V}, %x: i32, %n: index"):
    document = Document(f"func.func @f({arguments}) {{\n{body}\nreturn\n}}\n")
    loops = [op for op in document.nests() if op.regions]
    buffers = [each for each in region_of(loops).buffers if isinstance(each, tuple)]
    with budget():
        return region_of(loops, Surroundings(*dead_and_fresh(loops, buffers)))


def roots(found):
    return [found.scop.loop(root) for root in found.scop.roots]


def judged(found, schedule, *storage):
    with budget():
        return check(found.scop, Change(schedule, storage))


def fault_of(verdict):
    assert isinstance(verdict, Refuted)
    return verdict.violation.fault


def at_least(expr):
    return (((expr, False),),)


def backwards(loop):
    return band(loop, run(loop.body, {loop.variable: constant(16) - loop.variable.expr}))


def test_nests_of_one_shape_are_equal_whatever_their_names_and_places():
    renamed = "\n\n// A comment.\n" + RECURRENCE.replace("%i", "%row").replace("%a", "%b")
    assert region(RECURRENCE).scop == region(renamed).scop
    assert region(RECURRENCE).scop != region(RECURRENCE.replace("- 1", "+ 1")).scop


def test_a_reversed_loop_is_refuted_with_two_iterations_and_their_cell():
    found = region(RECURRENCE)
    verdict = judged(found, backwards(*roots(found)))
    assert fault_of(verdict) is Fault.REVERSED
    witness = witness_in(found, verdict.violation)
    assert (witness.first, witness.second, witness.sink.cell) == ({"%i": 1}, {"%i": 2}, (1,))


def test_a_proof_returns_what_it_assumes():
    found = region(COPY)
    (loop,) = roots(found)
    assert judged(found, backwards(loop)).assumptions == {(0, 1)}
    assert judged(found, band(loop, run(loop.body))).assumptions == set()


@pytest.mark.parametrize(("shift", "is_legal"), [(1, False), (2, True), (3, True)])
def test_a_shift_one_short_is_refuted(shift, is_legal):
    found = region(STENCIL)
    first, second = roots(found)
    ahead = run(first.body, {first.variable: second.variable.expr + shift})
    verdict = judged(found, band(second, ahead + run(second.body)))
    assert isinstance(verdict, Proven if is_legal else Refuted)


def recomputed(found, width):
    first, second = roots(found)
    offset = first.variable.expr - second.variable.expr
    window = [at_least(offset), at_least(-offset + (width - 1))]
    own = run(first.body, where=[second.cases])
    return band(second, band(first, own, window) + run(second.body))


@pytest.mark.parametrize(
    ("size", "start", "is_legal"), [(3, 0, True), (2, 0, False), (3, 1, False)]
)
def test_a_buffer_shrunk_one_cell_too_far_is_refuted(size, start, is_legal):
    found = region(STENCIL)
    counter = roots(found)[1].variable
    storage = Storage(1, counter, (Axis(size, counter.expr + start),))
    verdict = judged(found, recomputed(found, 3), storage)
    assert isinstance(verdict, Proven) if is_legal else fault_of(verdict) is Fault.OUTSIDE_STORAGE


def test_one_cell_cannot_hold_three():
    found = region(STENCIL)
    storage = Storage(1, roots(found)[1].variable, (Axis(1),))
    assert fault_of(judged(found, recomputed(found, 3), storage)) is Fault.OUTSIDE_STORAGE


def test_a_slice_that_is_too_narrow_loses_a_value():
    found = region(STENCIL)
    assert fault_of(judged(found, recomputed(found, 2))) is Fault.LOST_VALUE


def test_a_dropped_iteration_loses_a_live_write():
    found = region(COPY)
    (loop,) = roots(found)
    schedule = band(loop, run(loop.body), [at_least(loop.variable.expr - 2)])
    assert fault_of(judged(found, schedule)) is Fault.LOST_WRITE


def test_a_repeated_update_reads_another_value():
    found = region(RECURRENCE.replace("%i - 1", "%i"))
    (loop,) = roots(found)
    assert fault_of(judged(found, band(loop, run(loop.body) * 2))) is Fault.OTHER_VALUE


def test_a_value_cannot_be_used_in_another_loop():
    found = region(COPY)
    (loop,) = roots(found)
    schedule = band(loop, run(loop.body[:1])) + band(loop, run(loop.body[1:]))
    assert fault_of(judged(found, schedule)) is Fault.UNDEFINED


def test_a_loop_cannot_be_parted_from_the_value_of_its_bound():
    found = region(f"""affine.for %i = 0 to 16 {{
      %end = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
      affine.for %j = 0 to affine_map<(d0) -> (d0)>(%end) {{
        affine.store %x, %a[%j] : {V}
      }}
    }}""")
    (loop,) = roots(found)
    schedule = band(loop, run(loop.body[:1])) + band(loop, run(loop.body[1:]))
    assert fault_of(judged(found, schedule)) is Fault.UNDEFINED


def test_iter_args_keep_their_order():
    found = region(f"""%r = affine.for %i = 1 to 16 iter_args(%s = %x) -> i32 {{
      %v = affine.load %a[%i] : {V}
      %t = arith.subi %v, %s : i32
      affine.yield %t : i32
    }}""")
    (loop,) = roots(found)
    assert isinstance(judged(found, with_carried_values(loop, band(loop, run(loop.body)))), Proven)
    assert fault_of(judged(found, with_carried_values(loop, backwards(loop)))) is Fault.REVERSED


def test_a_parallel_loop_may_carry_nothing():
    found = region(RECURRENCE)
    (loop,) = roots(found)
    verdict = judged(found, (Band(loop.variable, run(loop.body), is_parallel=True),))
    assert fault_of(verdict) is Fault.RACE


@pytest.mark.parametrize("op", ['"test.print"(%v) : (i32) -> ()', "gpu.barrier"])
def test_ops_that_reach_any_memory_keep_their_order(op):
    found = region(COPY.replace("\n}", f"\n{op}\n}}"))
    assert isinstance(judged(found, backwards(*roots(found))), Unknown)


def test_a_guard_is_written_only_where_the_loop_does_not_imply_it():
    found = region(STENCIL)
    first, second = roots(found)
    ahead = run(first.body, {first.variable: second.variable.expr + 2})
    code = list(walk_code(judged(found, band(second, ahead + run(second.body))).code))
    (loop,) = (item for item in code if isinstance(item, For))
    assert (loop.range.lower, loop.range.upper) == ((constant(-2),), (constant(14),))
    guards = [item.constraints for item in code if isinstance(item, If)]
    assert guards == [((second.variable.expr, False),)]


def test_only_check_can_make_a_proof():
    found = region(COPY)
    with pytest.raises(AssertionError):
        replace(judged(found, backwards(*roots(found))), seal=None)
