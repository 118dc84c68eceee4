"""`optimize --measure`. Kernels are really built and run, but the tests dictate their times."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import affine_lsp
from affine_lsp.cli.build_options import BuildFlags
from affine_lsp.cli.optimize import run_optimize
from affine_lsp.cli.protection import Protection
from affine_lsp.cli.transform import run_recipe
from affine_lsp.ir.document import Document
from affine_lsp.measure.building import Options
from affine_lsp.measure.comparing import Request
from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.timing import Effort, Timing, Workbench, workbench
from affine_lsp.measure.toolchain import find_toolchain
from affine_lsp.measure.tuning.cutting import cut_of, kernel_for
from affine_lsp.measure.tuning.functions import optimize_measured
from affine_lsp.measure.tuning.probing import Probe
from affine_lsp.measure.workloads import workload_for
from tests.cli.conftest import folder, run  # noqa: F401

pytestmark = pytest.mark.clang


def columns(name="f", before=""):
    return f"""func.func @{name}(%a: memref<256x256xf32>, %x: f32) {{
  {before}
  affine.for %j = 0 to 256 {{
    affine.for %i = 0 to 256 {{
      affine.store %x, %a[%i, %j] : memref<256x256xf32>
    }}
  }}
  return
}}
"""


@pytest.fixture
def times(monkeypatch):
    """Takes a function from a program's MLIR to its seconds."""

    def dictate(seconds_of):
        real, cached = Workbench._run, {}

        def dictated(self, program, seconds, checks):
            source = (program.folder / "source.mlir").read_text()
            if program not in cached:
                cached[program] = real(self, program, 0, checks)
            return replace(cached[program], samples=(seconds_of(source),))

        monkeypatch.setattr(Workbench, "_run", dictated)

    return dictate


def is_interchanged(source):
    return not re.search(r"affine.for %j[^\n]*\s*affine.for %i", source)


def measured(text):
    document, said = Document(text), []
    result = optimize_measured(document, Request(), find_toolchain(), Options(), said.append)
    return document.text, result, said


def test_a_measured_gain_is_kept_reported_and_saved(times, tmp_path, capsys):
    times(lambda source: 0.004 / 4 ** len(re.findall(r"for %i[^\n]*\s*affine.for %j", source)))
    path, copy, recipe = tmp_path / "k.mlir", tmp_path / "copy.mlir", str(tmp_path / "steps")
    for each in (path, copy):
        each.write_text(columns() + columns("same_shape"))
    build = BuildFlags(None, None, False, None, None, None)
    assert run_optimize([str(path)], {}, False, None, Protection(), recipe, build) == 0
    said = capsys.readouterr().err
    assert set(re.findall(r"Timed .* for (@\w+)", said)) == {"@f"}
    assert "@f goes from 4.00 ms to 1.00 ms: measured 4.00 times as fast" in said
    assert run_recipe(str(copy), recipe, {}, False) == 0
    assert copy.read_text() == path.read_text() != columns() + columns("same_shape")


@pytest.mark.parametrize(("nest", "whole"), [(0.99, 0.99), (0.5, 2.0)], ids=["noise", "whole"])
def test_what_the_model_likes_is_dropped_unless_it_is_faster(times, nest, whole):
    def seconds_of(source):
        return 1.0 if not is_interchanged(source) else nest if "_nest" in source else whole

    times(seconds_of)
    text, result, _ = measured(columns())
    assert (text, result.account.entries) == (columns(), [])
    assert "is left as it is" in result.findings[0]
    assert affine_lsp.optimize(columns()) != columns()


def test_a_function_that_cannot_run_keeps_its_nests_plans_and_says_so(times):
    times(lambda source: 0.001 if is_interchanged(source) else 0.004)
    text = "func.func private @launch()\n" + columns(before="call @launch() : () -> ()")
    edited, result, _ = measured(text)
    assert is_interchanged(edited)
    assert "measured 4.00 times as fast" in result.account.entries[-1].reason
    assert "not confirmed: it calls @launch" in result.findings[0]


def test_a_file_with_errors_is_refused():
    with pytest.raises(BenchError, match="with errors"):
        measured(columns().replace("store %x", "store %nope"))


def test_tools_that_can_time_nothing_stop_it():
    broken = replace(find_toolchain(), clang=Path(shutil.which("false")))
    with pytest.raises(BenchError, match="cannot build the program that times kernels"):
        optimize_measured(Document(columns()), Request(), broken, Options(), print)


def test_a_negative_size_stops_it(folder, run):  # noqa: F811
    path = folder("k.mlir", columns())
    done = run("optimize", "--measure", "--sizes", "8,-1", "k.mlir")
    assert (done.status, path.read_text()) == (2, columns())
    assert "a size cannot be negative" in done.err


@pytest.mark.parametrize(("flags", "is_kept"), [("none", False), ("contract", True)])
def test_only_real_fastmath_flags_excuse_other_results(monkeypatch, flags, is_kept):
    def dictated(self, program, seconds, checks):
        is_new = is_interchanged((program.folder / "source.mlir").read_text())
        return Timing((0.001 if is_new else 0.004,), (str(is_new), ""))

    monkeypatch.setattr(Workbench, "_run", dictated)
    text = columns(before=f"%y = arith.negf %x fastmath<{flags}> : f32").replace("e %x", "e %y")
    assert is_interchanged(measured(text)[0]) == is_kept


DYNAMIC = """// sizes: 12, 5
func.func private @pair(%n: index) -> (index, f32) {
  %c3 = arith.constant 3 : index
  %more = arith.muli %n, %c3 : index
  %x = arith.constant 1.0 : f32
  return %more, %x : index, f32
}
func.func @f(%a: memref<?x?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %a, %c0 : memref<?x?xf32>
  %p:2 = call @pair(%n) : (index) -> (index, f32)
  %t = memref.alloc(%p#0) : memref<?xf32>
  %sum = affine.for %i = 0 to %p#0 iter_args(%s = %zero) -> f32 {
    %0 = affine.load %a[0, 0] : memref<?x?xf32>
    affine.store %p#1, %t[%i] : memref<?xf32>
    %1 = arith.addf %s, %0 : f32
    affine.yield %1 : f32
  }
  return %sum : f32
}
"""


def test_a_nest_is_cut_out_at_the_sizes_that_it_really_runs_at():
    cut = cut_of(next(op for op in Document(DYNAMIC).nests() if op.name == "affine.for"))
    assert [value.spelling for value in cut.parameters] == ["%p#0", "%a", "%p#1", "%t"]
    assert cut.distinct == {3}
    with workbench(find_toolchain(), Options()) as bench:
        numbers = Probe(bench, Request()).numbers_for(cut)
        assert numbers == ((12, 5, 36), (36,))
        kernel = kernel_for(cut)
        (timing,) = bench.compare([kernel], workload_for(kernel, *numbers), Effort(1, 0))
    assert isinstance(timing, Timing)


PRODUCT = (Path(__file__).parents[2] / "examples/gemm.mlir").read_text()


def test_the_fastest_register_tile_is_kept(times):
    times(lambda source: 0.001 if "vector<32xf32>" in source else 0.004)
    text, result, said = measured(PRODUCT)
    assert "vector<32xf32>" in text
    assert "vector<32xf32>" not in affine_lsp.optimize(PRODUCT)
    assert any("measured 4.00 times as fast" in each.reason for each in result.account.entries)
    assert any("register tiles" in line for line in said)
