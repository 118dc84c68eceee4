"""The judge itself: its programs are sound and varied, and it catches each kind of fault."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from affine_lsp.polyhedral.model.extraction import nodes
from tests.execution import driver, product
from tests.execution.annotations import lost_annotation
from tests.execution.edits import Edit
from tests.execution.generator.catalogue import STEPS
from tests.execution.generator.programs import program_from_seed
from tests.execution.generator.recipes import Dice
from tests.execution.generator.spaces import subscripts_into
from tests.execution.interface import entry_parameters
from tests.execution.judge import ILL_DEFINED, judge, judge_seeds
from tests.execution.peer import peer_edits
from tests.execution.probes import probes
from tests.execution.runner import difference, problem_with, run_programs
from tests.execution.shrink import shrink

PARAMETERS = ", ".join(f"{name}: {type_}" for name, type_ in entry_parameters("i32").items())
KERNEL = f"""
#tiles = affine_map<(d0) -> (d0 floordiv 4, d0 mod 4)>
memref.global @shared : memref<12xi32> = uninitialized
func.func private @record(i32)
func.func @kernel({PARAMETERS}) -> i32 {{
  %one = arith.constant 1 : i32
  %first = affine.load %x[0] : memref<12xi32>
  affine.store %one, %y[0] : memref<12xi32>
  %again = affine.load %x[0] : memref<12xi32>
  func.call @record(%one) : (i32) -> ()
  func.call @record(%again) : (i32) -> ()
  %g = memref.get_global @shared : memref<12xi32>
  affine.store %first, %g[3] : memref<12xi32>
  %tmp = memref.alloc() : memref<8xi32, #tiles>
  affine.store %first, %tmp[7] : memref<8xi32, #tiles>
  %kept = affine.load %tmp[7] : memref<8xi32, #tiles>
  memref.dealloc %tmp : memref<8xi32, #tiles>
  affine.for %i = 0 to %n {{
    affine.store %one, %A[0, 0] : memref<6x6xi32>
  }}
  affine.for %j = 1 to 6 step 2 {{
    %left = affine.load %B[0, %j floordiv 2] : memref<6x6xi32>
    affine.store %left, %B[0, %j] : memref<6x6xi32>
  }}
  %lanes = affine.vector_load %B[1, 2] : memref<6x6xi32>, vector<4xi32>
  return %kept : i32
}}
"""
FREE = "memref.dealloc %tmp : memref<8xi32, #tiles>"
CALLS = "@record(%one) : (i32) -> ()\n  func.call @record(%again)"
# Each is the text to replace, its replacement and the start of the verdict.
WRONG_EDITS = {
    "argument": ("%A[0, 0]", "%A[0, 1]", "different arguments"),
    "global": ("%g[3]", "%g[4]", "different globals"),
    "result": ("return %kept", "return %one", "different results"),
    "call order": (
        CALLS,
        "@record(%again) : (i32) -> ()\n  func.call @record(%one)",
        "different effectful calls",
    ),
    "zero trips": ("0 to %n", "0 to 1", "different arguments on Input(n=0"),
    "fresh memory": ("affine.load %tmp[7]", "affine.load %tmp[6]", "different results"),
    "read after free": ("%kept =", f"{FREE}\n%kept =", "leaves"),
    "write after free": (
        FREE,
        f"{FREE}\naffine.store %one, %tmp[0] : memref<8xi32, #tiles>",
        "leaves",
    ),
    "too small a buffer": ("memref<8xi32", "memref<7xi32", "leaves"),
    "past a row": ("%A[0, 0]", "%A[1, -6]", "leaves"),
    "a lane past a row": ("%B[1, 2]", "%B[1, 3]", "leaves"),
    "race": (
        "affine.for %j = 1 to 6 step 2",
        "affine.parallel (%j) = (1) to (6) step (2)",
        "different arguments",
    ),
    "invalid": ("%g[3]", "%g[3, 3]", "does not verify"),
    "signature": ("%m: index", "%m: i64", "does not run"),
    "crash": (
        "%kept =",
        "%null = llvm.mlir.zero : !llvm.ptr\nllvm.store %one, %null : i32, !llvm.ptr\n%kept =",
        "does not run",
    ),
}
GUARDED = f"""
func.func private @exit(i32)
func.func @kernel({PARAMETERS}) {{
  %zero = arith.constant 0 : index
  %status = arith.constant 3 : i32
  %fine = arith.cmpi ne, %n, %zero : index
  cf.assert %fine, "%n is zero"
  %bad = arith.cmpi eq, %m, %zero : index
  scf.if %bad {{ func.call @exit(%status) : (i32) -> () }}
  affine.store %status, %x[0] : memref<12xi32>
  %q = arith.divsi %n, %m : index
  return
}}
"""
STORE = "affine.store %status, %x[0] : memref<12xi32>"
WRONG_ENDINGS = {
    "division above its check": ("%bad =", "%p = arith.remsi %n, %m : index %bad =", "divides"),
    "store above an exit": ("%bad =", f"{STORE} %bad =", "different arguments on Input(n=5, m=0"),
    "another status": (
        "func.call @exit(%status)",
        "%s = arith.constant 4 : i32 func.call @exit(%s)",
        "different endings",
    ),
    "exit for assertion": (
        "cf.assert",
        "scf.if %fine {} else { func.call @exit(%status) : (i32) -> () } //",
        "different endings",
    ),
    "no exit": ("scf.if %bad", "// ", "divides by zero"),
}
FORWARDED_PAST_Y = KERNEL.replace("@record(%again)", "@record(%first)")
NORMALIZED = KERNEL.replace("8xi32, #tiles", "2x4xi32").replace("%tmp[7]", "%tmp[1, 3]")


@pytest.fixture(scope="module")
def outputs():
    wrong = [KERNEL.replace(old, new) for old, new, _ in WRONG_EDITS.values()]
    wrong += [GUARDED.replace(old, new) for old, new, _ in WRONG_ENDINGS.values()]
    return run_programs([KERNEL, GUARDED, FORWARDED_PAST_Y, NORMALIZED, *wrong])


@pytest.mark.mlir
@pytest.mark.parametrize("kind", WRONG_ENDINGS)
def test_a_wrong_ending_is_caught(outputs, kind):
    old, new, verdict = WRONG_ENDINGS[kind]
    assert problem_with(outputs[GUARDED]) is None
    found = difference(outputs[GUARDED], outputs[GUARDED.replace(old, new)], aliased=False)
    assert found is not None
    assert found.startswith(verdict)


@pytest.mark.mlir
def test_hoisting_above_an_exit_is_caught_in_generated_programs(monkeypatch):
    def hoists(text):
        lines = [n for n, line in enumerate(text.split("\n"), 1) if "memref.load" in line]
        return [product.step_edit(text, line, "hoist") for line in lines]

    monkeypatch.setattr(nodes, "may_not_return", lambda _: False)
    reports = (
        judge_seeds([seed], hoists, "checked_invariant", verifies=False) for seed in range(20)
    )
    faults = (fault for report in reports for fault in report.faults)
    assert any(fault.reason.startswith("divides by zero") for fault in faults)


def test_a_sample_of_actions_is_the_same_each_time_and_mixes_kinds():
    text = program_from_seed(0, "through_temporary")
    sample = product.action_edits(text, limit=8)
    assert sample == product.action_edits(text, limit=8)
    assert len(sample) == 8
    assert len({edit.kind for edit in sample}) > 2


@pytest.mark.mlir
@pytest.mark.parametrize("kind", WRONG_EDITS)
def test_a_wrong_edit_is_caught(outputs, kind):
    old, new, verdict = WRONG_EDITS[kind]
    found = difference(outputs[KERNEL], outputs[KERNEL.replace(old, new)], aliased=False)
    assert found is not None
    assert found.startswith(verdict)


@pytest.mark.mlir
def test_a_right_edit_passes_in_a_batch_of_wrong_ones(outputs):
    assert problem_with(outputs[KERNEL]) is None
    assert difference(outputs[KERNEL], outputs[NORMALIZED], aliased=True) is None


@pytest.mark.mlir
def test_overlapping_arguments_count_only_when_asked(outputs):
    assert difference(outputs[KERNEL], outputs[FORWARDED_PAST_Y], aliased=False) is None
    assert difference(outputs[KERNEL], outputs[FORWARDED_PAST_Y], aliased=True) is not None


@pytest.mark.mlir
@pytest.mark.parametrize(
    "declaration",
    [
        ("%y: memref<12xi32>", "%y: memref<12xi32> {llvm.noalias}"),
        (
            "%one =",
            "%p, %q = memref.distinct_objects %x, %y : memref<12xi32>, memref<12xi32> %one =",
        ),
    ],
)
def test_a_declaration_excuses_only_the_inputs_that_break_it(declaration):
    about_others = ("%C: memref<4x4x4xi32>", "%C: memref<4x4x4xi32> {llvm.noalias}")
    excused, unexcused = (FORWARDED_PAST_Y.replace(*each) for each in (declaration, about_others))
    outputs = run_programs([KERNEL, excused, unexcused])
    assert difference(outputs[KERNEL], outputs[excused], aliased=True) is None
    assert difference(outputs[KERNEL], outputs[unexcused], aliased=True).startswith("different")


@pytest.mark.mlir
def test_a_mark_that_the_file_itself_breaks_is_caught():
    types = "memref<12xi32>, memref<12xi32>"
    helper = "func.func private @f(%a: memref<12xi32>, %b: memref<12xi32>) { return }"
    before = helper + KERNEL.replace("%one =", f"func.call @f(%x, %x) : ({types}) -> () %one =")
    after = before.replace("%b: memref<12xi32>", "%b: memref<12xi32> {llvm.noalias}")
    (fault,) = judge({0: before}, lambda _: [Edit("mark", after, distinct=None)]).faults
    assert fault.reason.startswith("declares memory distinct")


@pytest.mark.parametrize(
    ("old", "new", "loss"),
    [
        ("", "", None),
        ('loc("kernel.c":1:1)', "", "its location"),
        ("{note.id = 1}", "", "`%v = affine.load %x` has lost"),
        ('{note.id = 2} loc("kernel.c":2:1)', "", "`affine.for %i` has lost"),
        ("%v = affine.load", "// ", None),
    ],
)
def test_a_lost_attribute_or_location_is_caught(old, new, loss):
    before = """affine.for %i = 0 to 4 {
      %v = affine.load %x[%i] {note.id = 1} : memref<12xi32> loc("kernel.c":1:1)
    } {note.id = 2} loc("kernel.c":2:1)"""
    found = lost_annotation(before, before.replace(old, new))
    assert loss in found if loss else found is None


@pytest.mark.mlir
def test_an_ill_defined_original_is_a_fault_of_its_own():
    report = judge({0: KERNEL.replace("%g[3]", "%g[12]"), 1: KERNEL}, lambda text: [])
    assert [(fault.seed, fault.title) for fault in report.faults] == [(0, ILL_DEFINED)]
    assert report.programs == 1


@pytest.mark.mlir
def test_an_interrupted_long_run_prints_what_it_has_found():
    command = [sys.executable, "-m", "tests.execution", "--edits", "actions", "--actions", "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [*command, "--batch", "2"],
        cwd=Path(__file__).parents[2],
        # A shell's background job ignores Ctrl-C, and so would all that it starts.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    ) as run:
        try:
            assert "2 programs done" in run.stderr.readline()
            run.send_signal(signal.SIGINT)
            summary, _ = run.communicate(timeout=60)
        finally:
            run.kill()
    assert run.returncode == 130
    assert re.search(r"affine-lsp: [1-9]\d* programs, .*\n  0 wrong edits", summary)


@pytest.mark.mlir
def test_programs_depend_on_neither_unwritten_memory_nor_parallel_order(monkeypatch):
    programs = [program_from_seed(seed) for seed in range(100)]
    expected = run_programs(programs)
    assert [problem_with(each) for each in expected.values()] == [None] * len(expected)
    other_poison = driver.runtime().replace("0x4B5A5A5B4B5A5A5B", "0x3F8000013F800001")
    other_order = other_poison.replace("%mirrored, %turn", "%turn, %mirrored")
    assert driver.runtime() != other_poison != other_order
    monkeypatch.setattr(driver, "runtime", lambda: other_order)
    assert run_programs(programs) == expected


@pytest.mark.mlir
def test_mlir_opt_miscompiles_are_caught():
    programs = {seed: program_from_seed(seed, plain=True) for seed in range(30)}
    report = judge(programs, peer_edits, verifies=False)
    wrong = [fault for fault in report.faults if fault.reason.startswith("different")]
    assert 0 < len(wrong) < report.edits_run


@pytest.mark.mlir
def test_shrinking_keeps_the_fault_and_drops_the_rest():
    def swap_additions(text):
        return [Edit("swap", text.replace("arith.addi", "arith.subi"))]

    seed = next(seed for seed in range(100) if program_from_seed(seed).count("arith.addi") > 3)
    fault = shrink(seed, swap_additions)
    assert fault.reason.startswith("different")
    assert fault.before.count("\n") < program_from_seed(seed).count("\n") / 2


@pytest.fixture(scope="module")
def sample():
    focused = [program_from_seed(seed, step) for step in STEPS for seed in range(12)]
    return [*map(program_from_seed, range(400)), *focused]


@pytest.mark.parametrize(
    "construct",
    [
        *("floordiv", "ceildiv", " mod ", " step ", "to %n", "to min", "= max", "1 to 0", "} else"),
        *("iter_args", "affine.parallel", "reduce (", "affine.apply", "vector_store", "scf.for"),
        *("scf.if", "memref.dealloc", "memref.alloca", "memref.cast", "memref.subview", "\r\n"),
        *("arith.select", "memref.get_global", "memref.load", "memref.copy", "memref.dim"),
        *("call @record", "call @scramble", "call @helper", "#layout", "strided<", "// note"),
        *("call @exit", "cf.assert", "arith.div", "arith.rem", "i32 to index", "#1", "x?x"),
        *("expand_shape", "collapse_shape", "memref.transpose", "reinterpret_cast", "memref.view"),
        *("scf.index_switch", "constant @table", 'dense<"0x', "memref<i32>"),
        *("%last:", "%chosen", "%row", "24x24", "llvm.noalias", "distinct_objects", "note.id"),
        *("call @keep", "call @scramble_shared", "call @history", "module @other", "module @own"),
        *("^work", "^again", "cf.cond_br", "scf.parallel", "scf.reduce", "scf.for %count", "xi1>"),
        *("output_shape [1, %n", "[%n, 1]", "%sized", "scf.for unsigned", "arith.floordivsi"),
    ],
)
def test_programs_use(sample, construct):
    assert sum(construct in program for program in sample) >= 3


def test_a_seed_always_gives_the_same_program(sample):
    assert [program_from_seed(seed) for seed in range(20)] == sample[:20]


def test_probes_pair_only_loops_of_one_block():
    text = "{ affine.for { affine.for { } // affine.for {\n affine.parallel { } } affine.for { }"
    pairs = [text[start:end] for start, end in probes(text + "}") if start != end]
    assert pairs == ["affine.for { } // affine.for {\n affine.parallel", text[2:-4]]


def test_a_constant_subscript_stays_on_an_axis_of_one_cell():
    assert {subscripts_into(Dice(bytes([0, roll])), (), (1,)) for roll in range(6)} == {("0",)}
