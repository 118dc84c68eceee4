"""Every way in which the generator can write an op of the op table, and why it cannot write some.

An op's attributes and types come from the coverage table, so a new one is written without more ado.
"""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from affine_lsp.ir.coverage import COVERAGE
from affine_lsp.ir.op_table import OPS
from affine_lsp.syntax.op_names import ELEMENTWISE_BINARY, ELEMENTWISE_UNARY

_REASONS = {
    "MLIR 22 no longer has it": """arith.addui_carry arith.maxf arith.minf math.abs nvvm.barrier0
        std.splat std.subview vector.extractelement vector.insertelement vector.splat""",
    "it came after MLIR 22": "arith.convertf arith.flush_denormals arith.subui_extended",
    "it needs a GPU": """amdgpu.lds_barrier gpu.alloc gpu.barrier gpu.block_dim gpu.block_id
        gpu.dealloc gpu.grid_dim gpu.thread_id nvvm.barrier rocdl.barrier spirv.ControlBarrier""",
    "it needs the OpenMP runtime": "omp.barrier omp.flush",
    "MLIR has no lowering of it to LLVM": """affine.dma_start affine.dma_wait memref.dma_start
        math.isinf math.isnormal test.op_norm test.op_norm_ret""",
    "it runs only after bufferization, which would also rewrite the edit": """tensor.dim
        tensor.empty tensor.extract""",
}
# Why mlir-runner cannot run an op.
NOT_RUN = {op: reason for reason, ops in _REASONS.items() for op in ops.split()}
# Why an attribute is never written, by its name in the coverage table.
FLAGS_NOT_RUN = dict.fromkeys(("nneg", "arithmetic_rounding"), "it came after MLIR 22")
_ON_INTEGERS = ("math.absi", "math.ctlz", "math.ctpop", "math.cttz", "math.ipowi")


@dataclass(frozen=True)
class Case:
    op: str
    flags: str = ""  # an attribute, as it is spelled
    type: str = "i32"  # what `$T` stands for


def _elementwise_sample(op: str) -> str:
    is_on_floats = op not in _ON_INTEGERS if op.startswith("math.") else op.endswith("f")
    operands, type_ = (["$f", "$g"], "f32") if is_on_floats else (["$i", "$j"], "i32")
    count = 2 if op in ELEMENTWISE_BINARY else 1
    return f"%r = $op {', '.join(operands[:count])} $flags : {type_}\n{type_}"


def _samples() -> dict[str, str]:
    written = tomllib.loads(Path(__file__).with_name("op_samples.toml").read_text(encoding="utf-8"))
    samples = {op: _elementwise_sample(op) for op in (*ELEMENTWISE_BINARY, *ELEMENTWISE_UNARY)}
    samples |= {op: text for ops, text in written.items() for op in ops.split()}
    return {op: text for op, text in sorted(samples.items()) if op in OPS and op not in NOT_RUN}


def cases_of(op: str) -> list[Case]:
    """The plain op, then the op with each attribute and with each type, covered or not."""
    cases = [Case(op)]
    if row := COVERAGE.get(op):
        cases += [Case(op, text) for flag in row.flags + row.unmodelled for text in flag.examples]
        types = row.types.covered + row.types.uncovered if row.types else ()
        cases += [Case(op, type=each) for each in types if each != Case.type]
    return cases


SAMPLES = _samples()
