import pytest

from affine_lsp.features.hints import hints_in
from affine_lsp.ir.document import Document
from tests.features.hovers.support import fixture, function, hover, loop

ROW = "memref<64xf32>"


def verdict(text, words="affine.for %i"):
    return hover(text, words).split("\n\n")[1]


def test_every_accumulator_is_named():
    expected = "only accumulate into %s[0] (line 14) and %p[0] (line 15)"
    assert expected in verdict(fixture("two-accumulators"))


def with_iter_args(yielded):
    body = f"""%r:2 = affine.for %i = 0 to 8 iter_args(%s = %x, %p = %x) -> (f32, f32) {{
      %old = affine.load %a[0] : {ROW}
      %new = arith.addf %old, %x : f32
      affine.store %new, %a[0] : {ROW}
      %s1 = arith.addf %s, %x : f32
      %p1 = arith.mulf %p, %x : f32
      affine.yield {yielded} : f32, f32
    }}"""
    return function(f"%a: {ROW}, %x: f32", body)


def test_accumulators_in_iter_args_and_in_memory_are_named_together():
    assert "into %s, %p and %a[0] (line 5)" in verdict(with_iter_args("%s1, %p1"))


def test_totals_that_change_places_are_no_reduction():
    assert verdict(with_iter_args("%p1, %s1")).startswith("Serial")


def test_adding_to_a_cell_and_multiplying_it_is_no_reduction():
    updates = "\n".join(
        f"""%{op} = affine.load %a[0] : {ROW}
        %{op}.new = arith.{op} %{op}, %x : f32
        affine.store %{op}.new, %a[0] : {ROW}"""
        for op in ("addf", "mulf")
    )
    assert verdict(function(f"%a: {ROW}, %x: f32", loop(updates))).startswith("Serial")


def test_a_stepped_loop_from_a_maximum_has_an_example():
    text = verdict(fixture("stepped-max-bound"))
    assert text.startswith("Serial: iteration (%i = 1, %j = 1) reads %B[13], written at (%i = -3,")


def test_a_dependence_that_only_a_stray_run_has_is_a_may():
    body = f"%v = affine.load %a[%i] : {ROW}\naffine.store %v, %a[%i + 32] : {ROW}"
    text = verdict(function(f"%a: {ROW}, %n: index", loop(body, "0 to %n")))
    assert text.startswith("May be serial")
    assert "no valid run has, as %n = 33" in text


def test_a_loop_under_an_unknown_condition_is_what_it_is_when_it_runs():
    body = f"%v = affine.load %a[%i] : {ROW}\naffine.store %v, %a[%i + 1] : {ROW}"
    text = function(f"%a: {ROW}, %c: i1", f"scf.if %c {{\n{loop(body)}\n}}")
    assert verdict(text).startswith("Serial: iteration %i = 1 reads %a[1]")


def test_an_offset_that_the_outer_loop_loads_is_a_parameter_of_the_inner():
    view = "memref<8xf32, strided<[1], offset: ?>>"
    body = f"""%o = affine.load %starts[%t] : memref<8xindex>
    %v = memref.subview %a[%o] [8] [1] : {ROW} to {view}
    {loop(f"affine.store %x, %v[%i] : {view}")}"""
    text = function(f"%a: {ROW}, %starts: memref<8xindex>, %x: f32", loop(body, variable="%t"))
    assert verdict(text).startswith("Parallel")
    assert verdict(text, "affine.for %t").startswith("May be serial")


def test_a_scratch_cell_does_not_make_a_loop_serial():
    text = fixture("scratch-cell")
    assert verdict(text).startswith("Parallel once %t is private")
    assert hints_in(Document(text), 0, len(text))[0].label == "parallel once %t is private"


def with_scratch(written, read, after="", rest=""):
    fill = loop(f"affine.store %x, %t[%j] : {ROW}", written, "%j")
    use = f"%v = affine.load %t[%j] : {ROW}\naffine.store %v, %o[%i * 8 + %j] : {ROW}"
    nest = loop(f"{fill}\n{loop(use, read, '%j')}\n{rest}")
    return function(f"%o: {ROW}, %x: f32", f"%t = memref.alloc() : {ROW}\n{nest}\n{after}")


def test_a_scratch_row_must_be_written_wherever_it_is_read():
    assert verdict(with_scratch("0 to 8", "0 to 8")).startswith("Parallel once %t is private")
    assert verdict(with_scratch("0 to 7", "0 to 8")).startswith("Serial")


def test_a_scratch_row_that_is_read_afterwards_says_so():
    after = f"%last = affine.load %t[3] : {ROW}"
    assert "may be read later" in verdict(with_scratch("0 to 8", "0 to 8", after))
    assert "may be read later" not in verdict(with_scratch("0 to 8", "0 to 8"))


def test_a_scratch_row_is_not_blamed_for_another_buffer():
    text = verdict(with_scratch("0 to 8", "0 to 8", rest=f"affine.store %x, %o[0] : {ROW}"))
    assert text.startswith("Serial")
    assert "%t" not in text


@pytest.mark.parametrize(
    ("subscripts", "reuse"),
    [
        (["3"], "- %a: the same cells in every iteration"),
        (["%i * 4", "%i * 4 + 12"], "- %a: a cell is used again 3 iterations later"),
        (["%i * 2"], "- %a: up to 8 iterations share a 64-byte cache line"),
        (["%i * 16"], None),
    ],
)
def test_reuse(subscripts, reuse):
    loads = "\n".join(f"%v{k} = affine.load %a[{s}] : {ROW}" for k, s in enumerate(subscripts))
    text = hover(function(f"%a: {ROW}", loop(loads, "0 to 4")), "affine.for")
    assert reuse in text if reuse else "Reuse" not in text


def test_verdicts_come_before_the_bytes_that_one_run_touches():
    text = hover(fixture("pooled-views"), "affine.for")
    assert text.index("Parallel") < text.index("Fusion") < text.index("Memory")
    assert "one run of the loop: 128 B\n- writes %t0: 64 B (16 cells)" in text


@pytest.mark.parametrize(
    ("condition", "nature"),
    [
        ("arith.cmpi eq, %k, %zero : i32", "Parallel"),
        ("arith.cmpi ne, %k, %zero : i32", "Serial"),
        ("arith.cmpi ule, %k, %zero : i32", "Parallel"),
        ("arith.cmpi ugt, %k, %minus : i32", "May be serial"),
        ("arith.ori %first, %first : i1", "Parallel"),
        ("arith.ori %first, %c : i1", "May be serial"),
    ],
)
def test_an_affine_condition_of_an_scf_if_is_exact(condition, nature):
    body = f"""%k = arith.index_cast %i : index to i32
    %zero = arith.constant 0 : i32
    %minus = arith.constant -1 : i32
    %first = arith.cmpi slt, %k, %zero : i32
    %runs = {condition}
    scf.if %runs {{
      affine.store %x, %a[0] : {ROW}
    }}"""
    assert verdict(function(f"%a: {ROW}, %c: i1, %x: f32", loop(body))).startswith(nature)
