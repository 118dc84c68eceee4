"""A hover states as certain only what some real run does."""

import pytest

from tests.features.test_hover import hover


def function(prelude, bound, read, written):
    return f"""func.func @f(%a: memref<?xf32>, %p: memref<2xindex>, %n: index, %m: index) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      {prelude}
      affine.for %j = 0 to {bound} {{
        %v = affine.load %a[{read}] : memref<?xf32>
        affine.store %v, %a[{written}] : memref<?xf32>
      }}
      return
    }}"""


def verdict(source, loop="affine.for %j"):
    return hover(source, loop).split("\n\n")[1]


ROWS = """%k = arith.subi %m, %c1 : index
      %x = arith.muli %k, %n : index
      %y = arith.muli %m, %n : index"""
LOADS = """%x = affine.load %p[0] : memref<2xindex>
      %y = affine.load %p[{}] : memref<2xindex>"""
STORES = """affine.store %c0, %p[0] : memref<2xindex>
      affine.store %c0, %p[1] : memref<2xindex>
      """
AT_X, AT_Y, MIRRORED = "%j + symbol(%x)", "%j + symbol(%y)", "symbol(%n) - 1 - %j"


@pytest.mark.parametrize(
    "source",
    [
        function(ROWS, "%n", AT_X, AT_Y),
        function(LOADS.format(0), "8", AT_X, AT_Y),
        function(STORES + LOADS.format(1), "8", AT_X, AT_Y),
        function("%x = arith.divsi %n, %c2 : index", "%x", MIRRORED, "%j"),
        function("%x = arith.divui %n, %c2 : index", "%x", MIRRORED, "%j"),
        function("%x = arith.shrsi %n, %c1 : index", "%x", MIRRORED, "%j"),
        function("%x = arith.remsi %n, %c2 : index", "%x", "%j", "%j + 1"),
        function("%x = arith.remui %n, %c2 : index", "%x", "%j", "%j + 1"),
    ],
    ids=["rows", "one cell", "stored cells", "divsi", "divui", "shrsi", "remsi", "remui"],
)
def test_a_loop_whose_iterations_never_meet_is_not_called_serial(source):
    assert verdict(source).startswith("May be serial")


@pytest.mark.parametrize(
    "source",
    [
        function("", "8", "%j + symbol(%n)", "%j + symbol(%m)"),
        function(LOADS.format(1), "8", AT_X, AT_Y),
        function(ROWS, "%y", "%j", "%j + 2"),
        function(ROWS, "%n", AT_X, AT_X + " + 1"),
        function(ROWS, "%y", "symbol(%y) - 1 - %j", "%j"),
        function("%x = arith.divsi %n, %c2 : index", "%n", "%j", AT_X),
    ],
    ids=["arguments", "two cells", "computed size", "one offset", "any size", "half"],
)
def test_a_dependence_that_a_run_has_stays_certain(source):
    assert verdict(source).startswith("Serial")


def test_a_size_that_follows_an_outer_counter_is_not_taken_to_be_free():
    source = """func.func @f(%a: memref<64xf32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c64 = arith.constant 64 : index
      scf.for %i = %c0 to %c64 step %c1 {
        %half = arith.shrui %i, %c1 : index
        scf.for %j = %c0 to %half step %c1 {
          %k = arith.subi %i, %j : index
          %v = memref.load %a[%k] : memref<64xf32>
          memref.store %v, %a[%j] : memref<64xf32>
        }
      }
      return
    }"""
    assert verdict(source, "scf.for %j").startswith("May be serial")


def test_a_computed_start_is_an_offset_too():
    source = function(ROWS, "%y", "0", "%j")
    assert verdict(source).startswith("Serial")
    assert verdict(source.replace("%j = 0", "%j = %x")).startswith("May be serial")


def test_no_distance_of_reuse_is_given_between_two_unknown_offsets():
    assert "used again" not in hover(function(ROWS, "%n", AT_X, AT_Y), "affine.for")
    assert "used again" in hover(function(ROWS, "%n", AT_X, AT_X + " + 1"), "affine.for")


@pytest.mark.parametrize(("cell", "nature"), [("0", "Serial"), ("%j + 1", "Reduction")])
def test_a_store_that_takes_in_its_cell_twice_is_no_reduction(cell, nature):
    source = f"""func.func @f(%a: memref<9xf32>) {{
      affine.for %j = 0 to 8 {{
        %x = affine.load %a[0] : memref<9xf32>
        %y = affine.load %a[{cell}] : memref<9xf32>
        %product = arith.mulf %x, %y : f32
        affine.store %product, %a[0] : memref<9xf32>
      }}
      return
    }}"""
    assert verdict(source).startswith(nature)


@pytest.mark.parametrize(
    ("start", "size"), [("0", "256 B"), ("affine_map<(d0) -> (d0)>(%i)", "at most 256 B")]
)
def test_a_footprint_is_exact_only_if_every_run_has_it(start, size):
    source = f"""func.func @f(%a: memref<64x64xf32>, %x: f32) {{
      affine.for %i = 0 to 64 {{
        affine.for %j = {start} to 64 {{
          affine.store %x, %a[%i, %j] : memref<64x64xf32>
        }}
      }}
      return
    }}"""
    assert f"- writes %a: {size} (64 cells)" in hover(source, "affine.for %j")
