"""`bench` on real compilers. No test here depends on how long anything takes."""

import errno
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

import affine_lsp
from affine_lsp.measure.building import Options
from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.kernels import read_kernel
from affine_lsp.measure.processes import Limits
from affine_lsp.measure.timing import Effort, Timing, workbench
from affine_lsp.measure.toolchain import find_toolchain
from affine_lsp.measure.workloads import in_comment, workload_for
from tests.cli.conftest import COMMAND, folder, run  # noqa: F401

pytestmark = pytest.mark.clang
KERNELS = Path(__file__).with_name("kernels")
SCALE = """func.func @scale(%a: memref<?xf32>, %x: f32, %n: index) {
  affine.parallel (%i) = (0) to (symbol(%n)) {
    %0 = affine.load %a[%i] : memref<?xf32>
    %1 = arith.mulf %0, %x : f32
    affine.store %1, %a[%i] : memref<?xf32>
  }
  return
}
"""
ENDLESS = "func.func @scale() {\n  cf.br ^again\n^again:\n  cf.br ^again\n}\n"


@pytest.fixture(scope="module")
def bench():
    limits = Limits(run_seconds=1, memory=400 * 2**20)
    with workbench(find_toolchain(), Options(limits=limits)) as shared:
        yield shared


def outcomes(bench, *texts):
    kernels = [bench.prepare(read_kernel(text)) for text in texts]
    workload = workload_for(kernels[0], in_comment(kernels[0], "sizes"))
    return bench.compare(kernels, workload, Effort(2, 0.001))


def same_results(bench, *texts):
    found = outcomes(bench, *texts)
    assert all(isinstance(each, Timing) for each in found), found
    return [each.has_results_of(found[0]) for each in found]


@pytest.mark.parametrize("name", ["numbers", "layouts"])
def test_each_change_to_a_result_is_seen(bench, name):
    text = (KERNELS / f"{name}.mlir").read_text()
    changes = re.finditer(r"(.*) // CHANGE (\S+) -> (\S+)", text)
    changed = [text.replace(each[0], each[1].replace(each[2], each[3])) for each in changes]
    as_saved = "\ufeff// größe\r\n" + text.replace("\n", "\r\n").rstrip()
    assert same_results(bench, text, as_saved, *changed) == [True, True, False, False, False]


@pytest.mark.parametrize(
    "layout", ["strided<[1, 4]>", "affine_map<(i, j) -> (i floordiv 2, j, i mod 2)>"]
)
def test_a_version_with_its_layouts_normalized_gets_the_same_inputs(bench, layout):
    text = f"""func.func @f(%a: memref<4x6xf32, {layout}>) {{
      %0 = affine.load %a[3, 2] : memref<4x6xf32, {layout}>
      affine.store %0, %a[0, 5] : memref<4x6xf32, {layout}>
      return
    }}"""
    fixed = affine_lsp.fix(text, {"keep-public-signatures": False})
    assert layout not in fixed
    assert same_results(bench, text, fixed, text.replace("3, 2", "2, 3")) == [True, True, False]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ENDLESS, "did not return within the limit of 1 s"),
        (SCALE.replace("%a[%i] :", "%a[%i * 4000000000 - 9000000000] :"), "crashed with SIGSEGV"),
        (SCALE.replace("arith.mulf", "npu.mul"), "cannot build it: line 4: .*npu"),
        (
            "func.func private @launch()\nfunc.func @f() {\n call @launch() : () -> ()\n return\n}",
            "calls @launch, which the file does not define",
        ),
        (
            """func.func private @exit(i32)
            func.func @f() {
              %0 = arith.constant 0 : i32
              call @exit(%0) : (i32) -> ()
              return
            }""",
            "ended the program",
        ),
        (
            """func.func private @raise(i32) -> i32
            func.func @f() {
              %0 = arith.constant 40 : i32
              %1 = call @raise(%0) : (i32) -> i32
              return
            }""",
            "crashed with signal 40",
        ),
        ("// sizes: 10000000000\n" + SCALE, "inputs take .* MiB, past the limit of 400 MiB"),
        (SCALE.replace("%n: index", "%n: index, %t: tensor<4xf32>"), "bufferize"),
    ],
    ids=[
        "hangs",
        "crashes",
        "unknown-op",
        "undefined",
        "exits",
        "unnamed-signal",
        "huge",
        "tensor",
    ],
)
def test_a_kernel_that_fails_gets_its_cause(bench, text, cause):
    (outcome,) = outcomes(bench, text)
    assert isinstance(outcome, BenchError)
    assert re.search(cause, str(outcome))


def test_a_kernel_that_takes_too_much_memory_is_ended():
    text = """func.func @f() -> memref<4000000xi8> {
      %a = memref.alloc() : memref<4000000xi8>
      %big = memref.alloc() : memref<500000000xi8>
      %x = arith.constant 1 : i8
      affine.for %i = 0 to 500000000 step 4096 { affine.store %x, %big[%i] : memref<500000000xi8> }
      %p = memref.extract_aligned_pointer_as_index %big : memref<500000000xi8> -> index
      func.call @pause(%p) : (index) -> ()
      return %a : memref<4000000xi8>
    }
    func.func private @pause(index)"""
    with pytest.raises(BenchError, match="past the memory limit of 400 MiB"):
        affine_lsp.bench(text, memory_limit=400)


def test_the_command_reports_each_version(folder, run):  # noqa: F811
    name = "$(touch x); a.mlir"
    folder(name, SCALE.replace("@scale", '@"a`b` $(touch x)"'))
    folder("b.mlir", SCALE.replace("@scale", '@"a`b` $(touch x)"').replace("mulf", "addf"))
    flags = ["--sizes", "64", "--noalias", "--threads", "2", "--format", "json"]
    done = run("bench", name, "b.mlir", *flags, env={"TMPDIR": os.getcwd()})
    first, other = json.loads(done.out)
    assert (done.status, done.err, sorted(os.listdir())) == (1, "", [name, "b.mlir"])
    assert list(first)[:5] == ["path", "function", "seconds", "speedup", "same_results"]
    assert (first["path"], first["speedup"], first["same_results"]) == (name, 1.0, True)
    assert (other["speedup"], other["same_results"]) == (first["seconds"] / other["seconds"], False)


def test_a_version_that_fails_costs_only_its_own_row(folder, run):  # noqa: F811
    folder("a.mlir", SCALE)
    done = run("bench", "a.mlir", "-", stdin=SCALE.replace("f32", "f64"))
    heading, _, first, other = done.out.splitlines()
    assert heading == "@scale, sizes 256, scalars 256, processor time on one core"
    assert (done.status, first.split()[-1], other.split()) == (2, "1.00", ["<stdin>", "failed"])
    assert "each ? is taken to be 256" in done.err
    assert "<stdin>: argument 1 is `memref<?xf64>`, but was `memref<?xf32>`" in done.err


def test_being_told_to_end_leaves_no_file_and_no_process(tmp_path):
    (tmp_path / "k.mlir").write_text(ENDLESS)
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([*COMMAND, "bench", tmp_path / "k.mlir"], env=environment) as command:
        while not list(tmp_path.glob("*/*/report.txt")):
            assert command.poll() is None
            time.sleep(0.05)
        (driver,) = psutil.Process(command.pid).children()
        command.send_signal(signal.SIGTERM)
        assert command.wait(60) == 130
    assert (driver.is_running(), os.listdir(tmp_path)) == (False, ["k.mlir"])


@pytest.mark.parametrize(
    ("flags", "clock"), [([], "wall time on 2 threads"), (["--threads=1"], "on one core")]
)
def test_the_threads_come_from_the_settings_or_the_flag(folder, run, flags, clock):  # noqa: F811
    folder("kernels/k.mlir", SCALE)
    folder("kernels/affine-lsp.toml", "machine.threads = 2")
    assert run("bench", "kernels/k.mlir", *flags).out.splitlines()[0].endswith(clock)


def test_a_full_temporary_folder_is_named_as_the_cause(monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", refuse)
    with pytest.raises(BenchError, match=r"temporary files \(No space left on device\); TMPDIR"):
        affine_lsp.bench(SCALE)


@pytest.mark.parametrize(
    "option",
    [{"time_limit": 0}, {"time_limit": float("nan")}, {"memory_limit": 0}, {"threads": 1.5}],
)
def test_python_refuses_the_numbers_that_the_command_refuses(option):
    with pytest.raises(ValueError, match="has to be"):
        affine_lsp.bench(SCALE, **option)
