"""Runs a function with mlir-runner on the very inputs that the interpreter makes up.

A replay prints one integer for each number that a caller can see, in the order of `seen_in`.
"""

import re
import struct
from dataclasses import dataclass, replace
from itertools import count
from math import isnan, prod
from zlib import crc32

from affine_lsp.equivalence.interpreter.inputs import Inputs
from affine_lsp.equivalence.interpreter.machine import Contents, Machine, Mode
from affine_lsp.equivalence.interpreter.memory import View, row_major
from affine_lsp.equivalence.interpreter.numbers import bits_of, is_number, to_bits, wrapped
from affine_lsp.equivalence.interpreter.outside import MAX_PASSED_ELEMENTS, global_view
from affine_lsp.equivalence.interpreter.program import Agreement, has_body
from affine_lsp.equivalence.interpreter.runs import Run, arguments_of, program_of, run
from affine_lsp.equivalence.interpreter.values import Indefinite, Role, Traced, slack_of, untraced
from affine_lsp.equivalence.witnesses.observations import differ, element_at
from affine_lsp.ir.constants import has_initializer, is_elided
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.ir.symbols import resolve_symbol, signature_of
from affine_lsp.ir.types import MemRef, Strided
from affine_lsp.settings import Settings
from tests.execution.instrument import without_map_layouts
from tests.execution.mlir_tools import RUNNER, ToolFailed, mlir_opt, run_tool, runner_library
from tests.execution.runner import LOWER_AFFINE, renamed

MAX_WORK, MAX_CELLS = 400_000, 20_000
_NAN, _END_OF_JOB = -1, 0x5EED5EED5EED
_NOT_LOWERED = re.compile(
    r"memref\.alloca?\(.*strided<|dma_start|vector\.print|\b(?:test|gpu|tensor)\.\w+"
)
_CHECKS = "--generate-runtime-verification=verbose-level=0"
_TO_LOOPS = "--convert-linalg-to-loops --lower-vector-mask --lower-vector-multi-reduction".split()
_TO_LLVM = """--convert-vector-to-scf --math-expand-ops=ops=clampf --convert-math-to-funcs
    --memref-expand --expand-realloc
    --arith-expand --expand-strided-metadata --lower-affine --convert-vector-to-llvm
    --convert-math-to-llvm --convert-math-to-libm --convert-complex-to-standard --convert-scf-to-cf
    --convert-to-llvm --reconcile-unrealized-casts --verify-each=false --emit-bytecode""".split()


class CannotReplay(Exception):
    """The function has a type or an op that cannot be compiled or printed."""


def functions_in(text):
    """The functions with bodies. Where several have one name, the last is taken."""
    document = Document(text, Settings())
    tops = (document.op(unit) for section in document.tree.sections for unit in section.units)
    ops = (op for top in tops if top for op in top.walk())
    return {op.symbol: op for op in ops if op.name == "func.func" and has_body(op)}


def reached_from(function):
    """The function, and the functions and globals that it names, directly or through others."""
    reached = [function]
    for user in reached:
        named = (resolve_symbol(op.symbol, op) for op in user.walk()[1:] if op.symbol)
        reached += [each for each in dict.fromkeys(named) if each and each not in reached]
    return reached


def _globals(function):
    variable = (op for op in reached_from(function) if op.name == "memref.global")
    return sorted((op for op in variable if not op.data.is_constant), key=lambda op: op.symbol)


def interpreted(function: Op, inputs: Inputs, is_strict=True) -> Run:
    """Every library call has slack, since mlir-runner has a library of its own."""
    names = frozenset(op.symbol for op in reached_from(function))
    program = program_of(function, resolve_symbol, Agreement(names, names))
    mode = Mode(is_strict, MAX_WORK)
    plain = run(program, function, inputs, mode)
    if plain.machine.library_calls or plain.machine.has_loose_ops:
        mode = replace(mode, is_traced=True, doubted=frozenset(plain.machine.library_calls))
        plain = run(program, function, inputs, mode)
    for each in _globals(function):
        global_view(program, plain.machine, each.symbol, function)
    return plain


def _marker(symbol):
    return crc32(symbol.encode())


def seen_in(function: Op, done: Run) -> list:
    """Lists what a replay prints, for a run that has returned."""
    seen, machine = [], done.machine
    for event in machine.events:
        seen.append(_marker(event.step.op.symbol))
        for each in event.arguments:
            seen += each.lanes if isinstance(each, Contents) else [each]
    memrefs = [each for each in done.arguments if isinstance(each, View)]
    memrefs += [machine.globals[each.symbol] for each in _globals(function)]
    for each in (*done.results, *memrefs):
        if isinstance(each, View):
            seen += [element_at(machine, each, place, function) for place in each.elements()]
        else:
            seen.append(each)
    return seen


def _decoded(printed: int, like):
    if not isinstance(untraced(like), float):
        return printed
    return float("nan") if printed == _NAN else struct.unpack("<d", struct.pack("<q", printed))[0]


def disagreement(seen: list, printed: list[int]) -> str | None:
    """Compares the interpreter's numbers with those of a replay, as far as it knows them."""
    if len(seen) != len(printed):
        return f"{len(printed)} numbers were printed, and not {len(seen)}"
    for position, (own, bits) in enumerate(zip(seen, printed)):
        if differ(own, _decoded(bits, own)):
            return f"number {position} is {_decoded(bits, own)}, and not {untraced(own)}"
    return None


def replays_differ(seen: list, first: list[int], second: list[int]) -> bool:
    """`seen` only tells which numbers the first version defines, and with what slack."""
    if len(first) != len(second):
        return True
    for own, old, new in zip(seen, first, second):
        known = Traced(_decoded(old, own), Role.COMPUTED, slack=2 * slack_of(own))
        if not isinstance(own, Indefinite) and differ(known, _decoded(new, own)):
            return True
    return False


def _literal(number, kind):
    if kind.is_float:
        bits = (1 << bits_of(kind) - 1) - 1 if isnan(number) else to_bits(number, kind)
        return f"0x{bits:X}"
    return ("true" if number else "false") if kind.name == "i1" else str(number)


def _check_printable(kind):
    element = kind.element if isinstance(kind, MemRef) else kind
    is_plain = is_number(element) and element.name[0] in "ifb" and bits_of(element) <= 64
    if not is_plain or (isinstance(kind, MemRef) and (kind.shape is None or kind.space)):
        raise CannotReplay(f"the type {kind.text}")


class _Writer:
    """Writes the body of one function."""

    def __init__(self, prefix):
        self.lines, self.globals, self._prefix, self._numbers = [], [], prefix, count()

    def name(self):
        return f"%t{next(self._numbers)}"

    def add(self, op):
        self.lines.append(f"{(name := self.name())} = {op}")
        return name

    def show_number(self, number):
        self.lines.append(f"vector.print {self.add(f'arith.constant {number} : i64')} : i64")

    def show(self, value, kind):
        _check_printable(kind)
        if isinstance(kind, MemRef):
            self._show_memref(value, kind)
            return
        if kind.is_float:
            wide = (
                value
                if kind.name == "f64"
                else self.add(f"arith.extf {value} : {kind.name} to f64")
            )
            is_nan = self.add(f"arith.cmpf uno, {wide}, {wide} : f64")
            bits = self.add(f"arith.bitcast {wide} : f64 to i64")
            nan = self.add(f"arith.constant {_NAN} : i64")
            value = self.add(f"arith.select {is_nan}, {nan}, {bits} : i64")
        elif kind.name != "i64":
            cast = "index_cast" if kind.name == "index" else "extsi"
            value = self.add(f"arith.{cast} {value} : {kind.name} to i64")
        self.lines.append(f"vector.print {value} : i64")

    def _show_memref(self, value, kind):
        counters = [self.name() for _ in kind.shape]
        zero, one = (self.add(f"arith.constant {k} : index") for k in (0, 1))
        for axis, counter in enumerate(counters):
            number = self.add(f"arith.constant {axis} : index")
            size = self.add(f"memref.dim {value}, {number} : {kind.text}")
            self.lines.append(f"scf.for {counter} = {zero} to {size} step {one} {{")
        self.show(
            self.add(f"memref.load {value}[{', '.join(counters)}] : {kind.text}"), kind.element
        )
        self.lines += ["}"] * len(counters)

    def argument(self, datum, kind):
        _check_printable(kind)
        if not isinstance(kind, MemRef):
            typed = "" if kind.name == "i1" else f" : {kind.name}"
            return self.add(f"arith.constant {_literal(datum, kind)}{typed}")
        if max(len(datum.buffer.addresses), prod(datum.sizes)) > MAX_CELLS:
            raise CannotReplay("a large argument")
        if isinstance(kind.layout, Strided) and datum.buffer.addresses.start == 0:
            addresses, strides, offset = datum.buffer.addresses, datum.strides, datum.offset
        else:  # MLIR cannot lower other layouts, so they have been dropped.
            addresses = list(map(datum.address, datum.elements()))
            strides, offset = row_major(datum.sizes), 0
            if len(set(addresses)) < len(addresses) or kind.layout:
                raise CannotReplay(f"the layout of {kind.text}")
        element, symbol = kind.element, f"@{self._prefix}.data{len(self.globals)}"
        numbers = [_literal(datum.buffer.cells[each], element) for each in addresses]
        numbers.append(_literal(0.0 if element.is_float else 0, element))
        flat = f"memref<{len(numbers)}x{element.name}>"
        self.globals.append(f"memref.global {symbol} : {flat} = dense<[{', '.join(numbers)}]>")
        return self._viewed(
            self.add(f"memref.get_global {symbol} : {flat}"),
            flat,
            kind,
            datum.sizes,
            strides,
            offset,
        )

    def _viewed(self, cells, flat, kind, sizes, strides, offset):
        def operands(numbers, fixed):
            spelled = (
                self.add(f"arith.constant {number} : index") if given is None else str(given)
                for number, given in zip(numbers, fixed)
            )
            return f"[{', '.join(spelled)}]"

        inner = [kind.shape[axis + 1 :] for axis in range(len(sizes))]
        layout = kind.layout or Strided(tuple(None if None in s else prod(s) for s in inner), 0)
        window = (
            f"offset: {operands([offset], [layout.offset])}, sizes: {operands(sizes, kind.shape)}, "
            f"strides: {operands(strides, layout.strides)}"
        )
        return self.add(f"memref.reinterpret_cast {cells} to {window} : {flat} to {kind.text}")


def _stub(declaration, symbol):
    """An outside function that prints what it is passed."""
    signature, writer = signature_of(declaration), _Writer(symbol)
    if declaration.symbol in ("@exit", "@abort"):
        return f"func.func private {declaration.symbol}{_function_type(signature)}"
    if signature.outputs or any(
        (getattr(k, "cells", 0) or 0) > MAX_PASSED_ELEMENTS for k in signature.inputs
    ):
        raise CannotReplay(f"the outside function {declaration.symbol}")
    writer.show_number(_marker(declaration.symbol))
    for number, kind in enumerate(signature.inputs):
        writer.show(f"%a{number}", kind)
    parameters = ", ".join(f"%a{k}: {kind.text}" for k, kind in enumerate(signature.inputs))
    return "\n".join([f"func.func private {symbol}({parameters}) {{", *writer.lines, "return }"])


def _function_type(signature):
    inputs, outputs = (
        ", ".join(k.text for k in own) for own in (signature.inputs, signature.outputs)
    )
    return f"({inputs}) -> ({outputs})"


def _global(definition, inputs):
    """One that has no values gets those that the interpreter makes up."""
    text, kind = definition.scope.document.text[slice(*definition.span)], definition.data.type
    if has_initializer(definition) and not is_elided(definition):
        return text
    _check_printable(kind)
    if not 0 < kind.cells <= MAX_CELLS or kind.layout:
        raise CannotReplay("a large global")
    salt = inputs.salt(definition.symbol)
    items = [
        _literal(inputs.number(kind.element, salt, k), kind.element) for k in range(kind.cells)
    ]
    for size in reversed(kind.shape):
        items = [f"[{', '.join(items[k : k + size])}]" for k in range(0, len(items), size)]
    return f"memref.global {definition.symbol} : {kind.text} = dense<{items[0]}>"


@dataclass(frozen=True)
class Job:
    text: str
    symbol: str
    inputs: Inputs


def _lowered(text, cache):
    if text not in cache:
        try:
            printed = mlir_opt(text, [*_TO_LOOPS, *LOWER_AFFINE], 20).decode()
        except ToolFailed as error:
            raise CannotReplay(str(error)) from None
        if found := _NOT_LOWERED.search(printed):
            raise CannotReplay(f"MLIR cannot lower `{found[0]}`")
        # The interpreter takes a buffer to have any alignment, which `malloc` does not give.
        printed = re.sub(r"(memref\.assume_alignment \S+), \d+", r"\1, 1", printed)
        cache[text] = functions_in(text), functions_in(without_map_layouts(printed))
    return cache[text]


def _definitions(job, prefix, cache):
    """Gives the job's part of a module, in which `@prefix` runs it."""
    original, function = (each[job.symbol] for each in _lowered(job.text, cache))
    reached, signature, writer = reached_from(function), signature_of(function), _Writer(prefix)
    names = {op.symbol[1:]: f"{prefix}.{number}" for number, op in enumerate(reached)}
    names = {old: new for old, new in names.items() if old not in ("exit", "abort")}
    parts = []
    for op in reached:
        if op.name == "memref.global":
            parts.append(renamed(_global(op, job.inputs), names))
        elif op.name != "func.func":
            raise CannotReplay(op.name)
        elif any(op.blocks()):
            parts.append(renamed(op.scope.document.text[slice(*op.span)], names))
        else:
            parts.append(_stub(op, f"@{names.get(op.symbol[1:])}"))
    data = arguments_of(Machine(job.inputs, Mode(True, MAX_WORK)), original, original)
    arguments = [writer.argument(datum, kind) for datum, kind in zip(data, signature.inputs)]
    if job.inputs.shared:
        arguments[job.inputs.shared[1]] = arguments[job.inputs.shared[0]]
    results = [writer.name() for _ in signature.outputs]
    call = f"func.call @{prefix}.0({', '.join(arguments)}) : {_function_type(signature)}"
    writer.lines.append(f"{', '.join(results)} = {call}" if results else call)
    shown = [*zip(results, signature.outputs)]
    shown += [pair for pair in zip(arguments, signature.inputs) if isinstance(pair[1], MemRef)]
    for each in _globals(function):
        kind = each.data.type
        shown.append(
            (writer.add(f"memref.get_global @{names[each.symbol[1:]]} : {kind.text}"), kind)
        )
    for value, kind in shown:
        writer.show(value, kind)
    writer.show_number(_END_OF_JOB)
    return [
        *parts,
        *writer.globals,
        "\n".join([f"func.func @{prefix}() {{", *writer.lines, "return }"]),
    ]


@dataclass(frozen=True)
class Stopped:
    """The program has failed a check, trapped, called `exit`, or not ended."""

    reason: str


def _run_together(parts, is_checked):
    calls = [f"func.call @{prefix}() : () -> ()" for prefix in parts]
    definitions = dict.fromkeys(each for own in parts.values() for each in own)
    module = "\n".join([*definitions, "func.func @main() {", *calls, "return }"])
    command = [RUNNER, "--O0", "--entry-point-result=void", f"--shared-libs={runner_library()}"]
    try:
        compiled = mlir_opt(module, [*[_CHECKS] * is_checked, *_TO_LLVM], 60)
    except ToolFailed as error:
        return CannotReplay(str(error))
    try:
        printed = run_tool(command, compiled, 10 + len(calls)).decode()
    except ToolFailed as error:
        has_run = re.search("signal|did not finish|^$", str(error))
        return Stopped(str(error)) if has_run else CannotReplay(str(error))
    *outputs, _ = printed.split(f"{_END_OF_JOB}\n")
    if len(outputs) < len(calls) or re.search(r"[^-\d\s]", printed):
        return Stopped("it ended early")
    return [[wrapped(int(word), 64) for word in each.split()] for each in outputs]


def _bisecting(parts, is_checked):
    outcome = _run_together(parts, is_checked) if parts else []
    if isinstance(outcome, list) or len(parts) == 1:
        return dict(zip(parts, outcome if isinstance(outcome, list) else [outcome]))
    items = list(parts.items())
    halves = dict(items[: len(items) // 2]), dict(items[len(items) // 2 :])
    return _bisecting(halves[0], is_checked) | _bisecting(halves[1], is_checked)


def replayed(jobs, is_checked=False) -> list[list[int] | Stopped | CannotReplay]:
    """With `is_checked`, MLIR's own runtime checks stop an access that is out of bounds."""
    parts, outcomes, cache = {}, {}, {}
    for number, job in enumerate(jobs):
        try:
            parts[f"job{number}"] = _definitions(job, f"job{number}", cache)
        except CannotReplay as error:
            outcomes[f"job{number}"] = error
    outcomes |= _bisecting(parts, is_checked)
    return [outcomes[f"job{number}"] for number in range(len(jobs))]
