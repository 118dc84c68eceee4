import pytest

from tests.features.hovers.support import fixture, function, hover, loop

ROW, GRID = "memref<64xf32>", "memref<8x8xf32>"


def sources(text, words):
    return hover(text, words).partition("Its value comes from\n")[2].partition("\n\n")[0]


def test_a_sliding_view_reads_what_the_previous_iteration_stored():
    assert sources(fixture("sliding-view"), "affine.load") == (
        "- when %i >= 1: the store at line 12, in iteration %i - 1\n"
        "- when %i = 0: the store at line 6"
    )


def test_a_buffer_chosen_in_each_iteration_may_be_the_previous_one():
    body = f"""%c = affine.load %flags[%i] : memref<8xi1>
    %m = arith.select %c, %a, %b : {ROW}
    %v = affine.load %m[0] : {ROW}
    affine.store %v, %m[0] : {ROW}"""
    text = function(f"%a: {ROW}, %b: {ROW}, %flags: memref<8xi1>", loop(body))
    assert "when %i >= 1: maybe the store at line 6" in sources(text, "affine.load %m")


def test_a_reshape_maps_to_the_iteration_that_wrote_the_cell():
    fill = loop(loop(f"affine.store %x, %a[%i, %j] : {GRID}", variable="%j"))
    flat = f"%flat = memref.collapse_shape %a [[0, 1]] : {GRID} into {ROW}"
    use = loop(f"%v = affine.load %flat[%k] : {ROW}", "0 to 64", "%k")
    text = function(f"%a: {GRID}, %x: f32", f"{fill}\n{flat}\n{use}")
    expected = "- the store at line 4, in iteration (%k floordiv 8, %k mod 8)"
    assert sources(text, "affine.load") == expected


def test_a_cell_stored_in_both_arms_comes_from_nowhere_else():
    assert sources(fixture("stored-in-both-arms"), "affine.load %inv") == (
        "- maybe the store at line 10: it depends on the scf.if at line 6\n"
        "- maybe the store at line 7: it depends on the scf.if at line 6"
    )


@pytest.mark.parametrize(("last", "is_covered"), [("0", True), ("1", False)])
def test_a_switch_covers_a_cell_only_if_every_arm_writes_it(last, is_covered):
    first, second = (f"{{\naffine.store %x, %a[{k}] : {ROW}\nscf.yield\n}}" for k in ("0", last))
    switch = f"scf.index_switch %k\ncase 0 {first}\ncase 1 {first}\ndefault {second}"
    text = function(f"%a: {ROW}, %k: index, %x: f32", f"{switch}\n%v = affine.load %a[0] : {ROW}")
    assert ("the caller's data" not in sources(text, "affine.load")) == is_covered
    assert "write after write" not in hover(text, "affine.store")


def test_a_copy_is_followed_cell_by_cell():
    half = "memref<32xf32, strided<[1], offset: 32>>"
    body = f"""%upper = memref.subview %a[32] [32] [1] : {ROW} to {half}
    memref.copy %b, %upper : memref<32xf32> to {half}
    {loop(f"%v = affine.load %a[%i] : {ROW}", "0 to 64")}"""
    assert sources(function(f"%a: {ROW}, %b: memref<32xf32>", body), "affine.load") == (
        "- when %i >= 32: memref.copy at line 3\n- when %i <= 31: the caller's data"
    )


def test_two_dims_of_one_size_and_its_operand_are_one_parameter():
    kind = "memref<?xf32>"
    body = f"""%c0 = arith.constant 0 : index
    %n = memref.dim %a, %c0 : {kind}
    %t = memref.alloc(%n) : {kind}
    %m = memref.dim %a, %c0 : {kind}
    %k = memref.dim %t, %c0 : {kind}
    {loop(f"affine.store %x, %t[%i] : {kind}", "0 to %m")}
    {loop(f"%v = affine.load %t[%i] : {kind}", "0 to %k")}"""
    assert "uninitialized" not in sources(function(f"%a: {kind}, %x: f32", body), "affine.load")


@pytest.mark.parametrize(
    ("kind", "subscripts", "stride"),
    [
        (GRID, "0, %i", "1 element (4 B), contiguous"),
        (GRID, "%i, 0", "8 elements (32 B)"),
        (GRID, "7 - %i, 0", "-8 elements (32 B)"),
        (GRID, "0, 0", "0, the same cell in every iteration"),
        (GRID, "%i floordiv 2, 0", "irregular"),
        ("memref<?x?xf32>", "%i, 0", "known only at run time"),
        ("memref<8x8xf32, strided<[1, 8]>>", "0, %i", "8 elements (32 B)"),
    ],
)
def test_stride(kind, subscripts, stride):
    text = function(f"%a: {kind}", loop(f"%v = affine.load %a[{subscripts}] : {kind}"))
    assert f"Stride in %i: {stride}." in hover(text, "affine.load")


def test_a_dealloc_is_not_called_a_write():
    text = hover(fixture("pooled-views"), "affine.store")
    assert "- free after write to memref.dealloc" in text
    assert "write after write" not in text


def test_disjoint_views_of_a_pool_are_not_aliases():
    assert "Aliases: %pool (line 4)." in hover(fixture("pooled-views"), "%t0 =")


def test_an_overrun_under_a_condition_is_a_may():
    body = loop(f"scf.if %c {{\naffine.store %x, %a[%i + 60] : {ROW}\n}}")
    text = hover(function(f"%a: {ROW}, %c: i1, %x: f32", body), "affine.store")
    assert "May be out of bounds, unless a check prevents it: iteration %i = 4 writes" in text


def test_unknown_strides_are_an_assumption():
    kind = "memref<8xf32, strided<[?]>>"
    text = function(f"%a: {kind}, %x: f32", loop(f"affine.store %x, %a[%i] : {kind}"))
    assert "Assumes that the strides of %a repeat no cell" in hover(text, "affine.for")


def test_a_global_that_only_a_callee_touches_is_an_assumption():
    touch = f"%g = memref.get_global @g : {ROW}\n%v = affine.load %g[0] : {ROW}"
    text = f"memref.global @g : {ROW}\n" + function("", touch).replace("@f", "@peek")
    text += function(
        f"%a: {ROW}, %x: f32", f"affine.store %x, %a[0] : {ROW}\ncall @peek() : () -> ()"
    )
    assert "no other argument or global aliases %a" in hover(text, "affine.store")


def test_a_condition_may_name_a_symbol_of_another_loop():
    first, second = (loop(f"affine.store %x, %a[%i] : {ROW}", f"0 to {n}") for n in ("%n", "%m"))
    use = loop(f"%v = affine.load %a[%i] : {ROW}")
    text = function(f"%a: {ROW}, %n: index, %m: index, %x: f32", f"{first}\n{second}\n{use}")
    assert "- when %i >= %m and %i < %n: the store at line 3" in sources(text, "affine.load")
    assert "- the caller, when %i >= %m" in hover(text, "affine.store")
