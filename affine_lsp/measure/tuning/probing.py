"""Learns the sizes that nests run at, by running their function once with probes in it.

Sizes inside a model come from arbitrary arithmetic on those of its arguments, so they are
observed rather than worked out.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.types import INDEX, MemRef, Scalar
from affine_lsp.measure.comparing import Request, requested_workload
from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.kernels import PROBE, functions_in, kernel_of
from affine_lsp.measure.timing import Effort, Workbench
from affine_lsp.measure.tuning.cutting import Cut, cut_of
from affine_lsp.syntax.spans import Splice, apply_splices
from affine_lsp.transforms.steps.attempts import is_time_loop

_NOT_REACHED = -(2**62)
_ONE_CALL = Effort(rounds=1, seconds=0, checks_signs=False)

# A value's name, with the axis whose size is meant, or with None for an integer's own value.
# Edits keep the names of the values around a nest, so one probe outlasts many of them.
Quantity = tuple[str, int | None]


def _axes(value: Value) -> list[int | None]:
    kind = value.type
    if isinstance(kind, MemRef):
        return [axis for axis, size in enumerate(kind.shape or ()) if size is None]
    return [None] if isinstance(kind, Scalar) and not kind.is_float else []


def _nests(op: Op) -> Iterator[Op]:
    for inner in (inner for block in op.blocks() for inner in block.ops):
        if is_affine_loop(inner) and not is_time_loop(inner):
            yield inner
        else:
            yield from _nests(inner)


def _recording(value: Value, axis: int | None, slot: int, table: str) -> str:
    """Returns the ops that store one quantity in its slot of the probe."""
    assert value.type
    own, source, kind = f"%probe.{slot}", value.spelling, value.type.text
    ops = [f"{own}.slot = arith.constant {slot} : index"]
    if axis is not None:
        ops.append(f"{own}.axis = arith.constant {axis} : index")
        ops.append(f"{own}.size = memref.dim {source}, {own}.axis : {kind}")
        source = f"{own}.size"
    elif value.type != INDEX:
        ops.append(f"{own}.size = arith.index_cast {source} : {kind} to index")
        source = f"{own}.size"
    ops.append(f"{own}.value = arith.index_cast {source} : index to i64")
    ops.append(f"{own}.table = memref.get_global {PROBE} : {table}")
    ops.append(f"memref.store {own}.value, {own}.table[{own}.slot] : {table}")
    return "\n".join([*ops, ""])


@dataclass
class Probe:
    """Holds what is known of one function at the sizes that the user asked for."""

    bench: Workbench
    request: Request
    _known: dict[Quantity, int] = field(default_factory=dict)
    _failure: BenchError | None = None

    def numbers_for(self, cut: Cut) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Returns the nest's sizes and its scalars, as `workload_for` takes them."""
        wanted = [(value.spelling, axis) for value in cut.parameters for axis in _axes(value)]
        if any(each not in self._known for each in wanted):
            if self._failure is None:
                try:
                    self._run(cut)
                except BenchError as error:
                    self._failure = BenchError(f"its sizes cannot be observed: {error}")
            if self._failure:
                raise self._failure
        if any(self._known[each] == _NOT_REACHED for each in wanted):
            raise BenchError("it does not run at these sizes")
        sizes = tuple(self._known[each] for each in wanted if each[1] is not None)
        return sizes, tuple(self._known[each] for each in wanted if each[1] is None)

    def _run(self, wanted: Cut) -> None:
        function, cuts = wanted.function, [wanted]
        for nest in _nests(function):
            with suppress(BenchError):
                cuts.append(cut_of(nest))
        places = [
            (c.nest, value, axis) for c in cuts for value in c.parameters for axis in _axes(value)
        ]
        table = f"memref<{len(places)}xi64>"
        declaration = f"memref.global {PROBE} : {table} = dense<{_NOT_REACHED}>\n"
        splices = [Splice(function.start, function.start, declaration)]
        for slot, (nest, value, axis) in enumerate(places):
            splices.append(Splice(nest.start, nest.start, _recording(value, axis, slot, table)))
        document = Document(apply_splices(function.scope.document.text, splices))
        probed = next(op for op in functions_in(document) if op.start >= function.start)
        written = kernel_of(probed, document)
        kernel = self.bench.prepare(written)
        workload = requested_workload(written, kernel, self.request)
        (outcome,) = self.bench.time(self.bench.build([kernel], workload, ["-O1"]), _ONE_CALL)
        if isinstance(outcome, BenchError):
            raise outcome
        for (_, value, axis), number in zip(places, outcome.probed):
            if number != _NOT_REACHED or (value.spelling, axis) not in self._known:
                self._known[value.spelling, axis] = number
