"""The interpreter computes the bits that mlir-runner computes."""

import re
from itertools import product
from pathlib import Path

import pytest

from affine_lsp.equivalence.interpreter.inputs import Inputs, Style
from affine_lsp.equivalence.interpreter.values import Indefinite
from affine_lsp.ir.structure.named_linalg import CONTRACTIONS
from tests.execution.generator.programs import program_from_seed
from tests.execution.mlir_tools import mlir_opt
from tests.verification.replay import (
    Job,
    disagreement,
    functions_in,
    interpreted,
    replayed,
    seen_in,
)

pytestmark = pytest.mark.mlir

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.mlir"))
SIZES = {f"a{k}{axis}": 5 for k in range(8) for axis in ("", "_0", "_1", "_2")}
INTEGERS = ("i1", "i7", "i8", "i16", "i32", "i33", "i64", "index")
FLOATS = ("f16", "bf16", "f32", "f64")
_BINARY = """addi subi muli andi ori xori maxsi minsi maxui minui shli shrsi shrui divsi divui remsi
    remui floordivsi ceildivsi ceildivui"""
_ON_FLOATS = "addf subf mulf divf remf maximumf minimumf maxnumf minnumf"
_ROUNDING = "absf sqrt floor ceil trunc round roundeven exp tanh erf log rsqrt"
_FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"


def compare_all(jobs):
    """Gives the share of the printed numbers that the interpreter knew."""
    functions = {text: functions_in(text) for text in {job.text for job in jobs}}
    runs = [interpreted(functions[job.text][job.symbol], job.inputs) for job in jobs]
    assert [(job.symbol, run.stop) for job, run in zip(jobs, runs) if run.stop] == []
    known = []
    for job, run, printed in zip(jobs, runs, replayed(jobs)):
        assert isinstance(printed, list), (job.symbol, printed)
        seen = seen_in(functions[job.text][job.symbol], run)
        assert disagreement(seen, printed) is None, (job.symbol, job.inputs, job.text)
        known += [not isinstance(each, Indefinite) for each in seen]
    return sum(known) / len(known)


def _table(name, kind, result, bodies):
    """A function that applies each body to 24 pairs of numbers, as `%x` and `%y`."""
    numbers, results = f"memref<24x{kind}>", f"memref<{len(bodies)}x24x{result}>"
    rows = "\n".join(
        f"{body}\naffine.store %r, %out[{k}, %i] : {results}".replace("%r", f"%r{k}")
        for k, body in enumerate(bodies)
    )
    return f"""func.func @{name}(%xs: {numbers}, %ys: {numbers}, %out: {results}) {{
      affine.for %i = 0 to 24 {{
        %x = affine.load %xs[%i] : {numbers}
        %y = affine.load %ys[%i] : {numbers}
        {rows}
      }}
      return
    }}\n"""


def _integer_op(op, kind):
    if op.startswith("sh"):  # Some shifts are too far, and give poison.
        masked = f"%r7 = arith.constant 15 : {kind}\n%rn = arith.andi %y, %r7 : {kind}\n"
        return f"{masked}%r = arith.{op} %x, %rn : {kind}".replace("%r7", "%r_mask").replace(
            "%rn", "%r_by"
        )
    if "div" not in op and "rem" not in op:
        return f"%r = arith.{op} %x, %y : {kind}"
    return f"""%r_two = arith.constant 2 : {kind}
        %r_low = arith.constant -3 : {kind}
        %r_bit = arith.ori %y, %r_two : {kind}
        %r_by = arith.minui %r_bit, %r_low : {kind}
        %r = arith.{op} %x, %r_by : {kind}"""


def _casts(source, target):
    def bits(kind):
        return int(kind.lstrip("ibf"))

    if "index" in (source, target):
        return ["index_cast", "index_castui"] * (
            source != target and {source, target} <= set(INTEGERS)
        )
    if source in FLOATS and target in INTEGERS:
        return ["fptosi", "fptoui", *["bitcast"] * (bits(source) == bits(target))]
    if source in INTEGERS and target in FLOATS:
        return ["sitofp", "uitofp", *["bitcast"] * (bits(source) == bits(target))]
    if bits(source) == bits(target):
        return []
    if source in FLOATS:
        return ["extf" if bits(source) < bits(target) else "truncf"]
    return ["extsi", "extui"] if bits(source) < bits(target) else ["trunci"]


def _scalar_tables():
    for kind in INTEGERS:
        ops = _BINARY.split()[: 10 if kind == "i1" else None]
        counts = [f"%r = math.{op} %x : {kind}" for op in ("ctlz", "cttz", "ctpop", "absi")]
        bodies = [_integer_op(op, kind) for op in ops] + counts * (kind not in ("i1", "index"))
        yield kind, kind, bodies
        predicates = "eq ne slt sle sgt sge ult ule ugt uge".split()
        yield kind, "i1", [f"%r = arith.cmpi {each}, %x, %y : {kind}" for each in predicates]
    for kind in FLOATS:
        bodies = [f"%r = arith.{op} %x, %y : {kind}" for op in _ON_FLOATS.split()]
        bodies += [f"%r = math.{op} %x : {kind}" for op in _ROUNDING.split()]
        bodies += [f"%r = math.copysign %x, %y : {kind}", f"%r = math.fma %x, %y, %x : {kind}"]
        yield kind, kind, bodies
        predicates = _FLOAT_PREDICATES.split()
        yield kind, "i1", [f"%r = arith.cmpf {each}, %x, %y : {kind}" for each in predicates]
    for source, target in product(INTEGERS + FLOATS, repeat=2):
        if casts := _casts(source, target):
            yield source, target, [f"%r = arith.{op} %x : {source} to {target}" for op in casts]


def test_scalar_ops_on_every_type():
    tables = list(_scalar_tables())
    text = "".join(_table(f"table{k}", *table) for k, table in enumerate(tables))
    jobs = [
        Job(text, f"@table{k}", Inputs(seed=k, style=Style.SPECIAL)) for k in range(len(tables))
    ]
    assert compare_all(jobs) > 0.9


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_programs_in_both_forms(path):
    custom = path.read_text(encoding="utf-8")
    generic = mlir_opt(custom, ["--mlir-print-op-generic"]).decode()
    public = [name for name, op in functions_in(custom).items() if not op.data.is_private]
    draws = [(custom, Inputs(SIZES, 1)), (generic, Inputs(SIZES, 2, Style.TAME, is_padded=True))]
    assert compare_all([Job(text, name, inputs) for text, inputs in draws for name in public]) == 1


def _named_op(name):
    """Each loop has 2 or 3 iterations, and the inputs are narrower than the output."""
    named = CONTRACTIONS[name]
    lasts = {loop: 1 + k % 2 for k, loop in enumerate(named.loops.split(", "))}
    windows = sum(f"s{k}" in named.subscripts[0] for k in range(3))
    lasts |= {f"s{k}": 2 for k in range(3)} | {f"t{k}": 3 for k in range(3)}
    types = [
        "memref<" + "".join(f"{last + 1}x" for last in eval(f"[{each}]", lasts)) + element + ">"
        for each, element in zip(named.subscripts, ("f16", "f16", "f32"))
    ]
    factors = f"tensor<{windows}xi64>"
    steps = f"{{strides = dense<2> : {factors}, dilations = dense<3> : {factors}}}" * bool(windows)
    return f"""func.func @{name}(%a: {types[0]}, %b: {types[1]}, %c: {types[2]}) {{
      linalg.{name} {steps} ins(%a, %b : {types[0]}, {types[1]}) outs(%c : {types[2]})
      return
    }}\n"""


def test_the_table_of_named_linalg_ops():
    names = [name for name in CONTRACTIONS if "transpose" not in name]  # MLIR 22 lacks those.
    text = "".join(map(_named_op, names))
    assert compare_all([Job(text, f"@{name}", Inputs()) for name in names]) == 1


def test_generated_programs():
    jobs = []
    for seed, text in enumerate(map(program_from_seed, range(20))):
        inputs = Inputs({"a5": 6 - seed % 4, "a6": seed % 5, "a7": seed % 2}, seed)
        run = interpreted(functions_in(text)["@kernel"], inputs)
        is_lowerable = not re.search(r"alloc\(.*strided<|@history", text)
        if is_lowerable and not run.stop and None not in run.machine.events:
            jobs.append(Job(text, "@kernel", inputs))
    assert len(jobs) > 10
    assert compare_all(jobs) > 0.9
