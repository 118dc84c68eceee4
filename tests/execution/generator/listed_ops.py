"""Writes the samples of `op_samples.toml` between accesses that an edit would like to join."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tests.execution.generator import buffers, nests
from tests.execution.generator import statements as write
from tests.execution.generator.odd_widths import element_of, resized, word_of
from tests.execution.generator.op_cases import SAMPLES, Case, cases_of
from tests.execution.generator.recipes import Dice
from tests.execution.generator.spaces import box, identity
from tests.execution.generator.statements import Cell, Point
from tests.execution.generator.writer import Buffer, Function
from tests.execution.interface import SCALAR_ARGUMENTS, VECTOR_SHAPE, memref_type

_OPS_PER_STEP = 3
_TRIPS = 3
_ALIGNED = "{alignment = 64 : i64}"
_LANES = "vector<4xf32>"


def _from_word(out: Function, word: str, type_: str) -> str:
    if type_ == "index":
        return out.value("at", f"arith.index_cast {word} : i32 to index")
    if type_.startswith("f"):
        byte = resized(out, word, 32, 8)
        return out.value("real", f"arith.sitofp {byte} : i8 to {type_}")
    return resized(out, word, 32, int(type_[1:]))


def _as_element(out: Function, value: str, type_: str) -> str:
    """An element that changes with the value."""
    if type_ == _LANES:
        value = out.value("sum", f"vector.reduction <add>, {value} : {_LANES} into f32")
        type_ = "f32"
    if type_ == out.element:
        return value
    if type_ == "index":
        return write.as_element(out, value)
    bits = int(type_[1:])
    if type_.startswith("f"):
        value = out.value("bits", f"arith.bitcast {value} : {type_} to i{bits}")
    if bits > 32:
        high = out.value("high", f"arith.shrui {value}, {out.constant(32, f'i{bits}')} : i{bits}")
        value = out.value("both", f"arith.xori {value}, {high} : i{bits}")
    return element_of(out, resized(out, value, bits, 32))


class _Operands:
    """Writes the value behind a `$name` of a sample, when the sample first mentions it."""

    def __init__(self, out: Function, case: Case, element: str, memory: Sequence[Buffer]):
        self.out, self.case = out, case
        self.written, self.read = memory
        self._known = {
            "e": element,
            "E": out.element,
            "T": case.type,
            "M": self.written.name,
            "N": self.read.name,
            "aligned": self.written.name,
            "MT": self.written.type,
            "add": "addi" if out.element == "i32" else "addf",
        }

    def __getitem__(self, name: str) -> str:
        if name not in self._known:
            self._known[name] = self._write(name)
        return self._known[name]

    def _integer(self, op: str, left: str, number: int) -> str:
        return self.out.value("n", f"arith.{op} {left}, {self.out.constant(number, 'i32')} : i32")

    def _fraction(self, word: str) -> str:
        real = self.out.value("real", f"arith.sitofp {word} : i32 to f32")
        return self.out.value(
            "f", f"arith.mulf {real}, {self.out.constant(0.09375, 'f32', 'unit')} : f32"
        )

    def _write(self, name: str) -> str:
        out = self.out
        match name:
            case "word":
                return word_of(out, self["e"])
            case "small":  # from 1 to 8
                return self._integer("addi", self._integer("andi", self["word"], 7), 1)
            case "i":  # An attribute may promise that nothing overflows and that nothing remains.
                return self._integer("muli", self["small"], 48) if self.case.flags else self["word"]
            case "place":  # from 0 to 3
                return self._integer("andi", self._integer("shrui", self["word"], 2), 3)
            case "j":
                return self._integer("addi", self["place"], 1)
            case "k":
                return _from_word(out, self["place"], "index")
            case "t":
                return _from_word(out, self["i"], self.case.type)
            case "f" | "g":
                return self._fraction(self["small" if name == "f" else "j"])
            case "v" | "w":
                lanes = ", ".join(self[each] for each in ("fggf" if name == "v" else "gfff"))
                return out.value("lanes", f"vector.from_elements {lanes} : {_LANES}")
            case "zero":
                return out.constant(0, "index")
            case "R":
                is_fixed = "invariant" in self.case.flags or self.case.op == "memref.global"
                return self._constant_table() if is_fixed else self["M"]
            case "pointer":
                return self._pointer()
            case "overwrite":
                return self._overwriting_function()
        return self._reshaped(*name.split("_"))

    def _reshaped(self, buffer: str, extents: str) -> str:
        shape = [int(extent) for extent in extents.split("x") if extent]
        window = f"offset: [0], sizes: {shape}, strides: {buffers.row_major_strides(shape)}"
        types = f"{self['MT']} to {memref_type(shape, self.out.element)}"
        return self.out.value(
            "view", f"memref.reinterpret_cast {self[buffer]} to {window} : {types}"
        )

    def _constant_table(self) -> str:
        out, symbol = self.out, f"fixed{next(self.out.file.serial)}"
        value = "5" if out.element == "i32" else "5.5"
        flags = self.case.flags if self.case.op == "memref.global" else ""
        header = f'memref.global "private" constant @{symbol} : {self["MT"]}'
        out.file.declarations[symbol] = f"{header} = dense<{value}> {flags}".rstrip()
        return out.value("g", f"memref.get_global @{symbol} : {self['MT']}")

    def _pointer(self) -> str:
        source = f"{self['M']} : {self['MT']} -> index"
        address = self.out.value("address", f"memref.extract_aligned_pointer_as_index {source}")
        word = self.out.value("word", f"arith.index_cast {address} : index to i64")
        return self.out.value("pointer", f"llvm.inttoptr {word} : i64 to !llvm.ptr")

    def _overwriting_function(self) -> str:
        self.out.file.declarations["overwrite"] = (
            f"func.func private @overwrite(%cells: {self['MT']}, %value: {self['E']}) {{\n"
            f"  affine.store %value, %cells[0] : {self['MT']}\n  return\n}}"
        )
        return "@overwrite"


def _spelled(sample: str, case: Case, dice: Dice) -> str:
    """The sample with its op, its attribute and its choices filled in.

    `$op[a b]` is the case's op if it is one of those, and else the first. `$flags[a b]` is the
    attribute of such a case, and else nothing.
    """

    def restricted(found: re.Match[str]) -> str:
        ops = found[2].split()
        if found[1] == "op":
            return case.op if case.op in ops else ops[0]
        return case.flags if case.op in ops else ""

    text = re.sub(r"\$(op|flags)\[([a-z][^]]*)\]", restricted, sample)
    text = re.sub(r"\$\((.*?)\)", lambda found: dice.pick(found[1].split("|")), text)
    text = text.replace("$op", case.op).replace("$flags", case.flags)
    return re.sub(r"(?<=\S) +(?= |$)", "", text, flags=re.MULTILINE)


def _write_sample(out: Function, dice: Dice, case: Case, operands: _Operands) -> list[str]:
    """Gives the sample's result as an element, if it has one."""
    text, names = _spelled(SAMPLES[case.op], case, dice), {name: name for name in SCALAR_ARGUMENTS}
    for name in re.findall(r"%\w+", text):
        if name not in names:
            names[name] = out.fresh(name[1:], may_number=False)
    text = re.sub(r"%\w+", lambda found: names[found[0]], text)
    text = re.sub(r"\$(\w+)", lambda found: operands[found[1]], text)
    *lines, type_ = text.removeprefix("\n").split("\n")
    out.lines += [out.file.indent * out.depth + line for line in lines]
    return [_as_element(out, names["%r"], type_)] if type_ else []


def _filled_vector(out: Function, attributes: str = "") -> Buffer:
    type_ = memref_type(VECTOR_SHAPE, out.element)
    name = out.value("cells", f"memref.alloc(){attributes} : {type_}")
    made = Buffer(name, VECTOR_SHAPE, type_, buffers.new_root(out))
    write.copy(out, buffers.vector_argument(out), made)
    return made


def write_cases(out: Function, dice: Dice, cases: Sequence[Case]) -> None:
    """A nest uses each op, and leaves the outcome in a temporary that a second nest reads."""
    texts = "".join(SAMPLES[case.op] for case in cases)
    written = read = buffers.vector_argument(out)
    needs_alignment = "$aligned" in texts or any("alignment" in case.flags for case in cases)
    if "$N" in texts:
        read = _filled_vector(out)
    if needs_alignment or ("$M" in texts and dice.chance(0.6)):
        written = _filled_vector(out, f" {_ALIGNED}" * needs_alignment)
    outcome = buffers.allocate(out, dice, (_TRIPS,))
    # Operands that come from outside the loop invite hoisting.
    outer = write.load(out, dice, Point(), write.any_cell(out, dice, Point()))
    with write.loops(out, box((_TRIPS,))) as point:
        inner = write.load(out, dice, point, write.any_cell(out, dice, point))
        values = [inner]
        for case in cases:
            cell = Cell(written, (dice.pick(("0", "0", "1")),))
            touches_memory = re.search(r"\$(?:M|R|aligned|pointer)", SAMPLES[case.op])
            if touches_memory:
                write.store(out, dice, point, cell, write.combine(out, dice, [inner]))
            operands = _Operands(out, case, dice.pick((inner, inner, outer)), (written, read))
            values += _write_sample(out, dice, case, operands)
            if touches_memory:
                values.append(write.load(out, dice, point, cell))
        write.store(out, dice, point, Cell(outcome, identity(1)), write.combine(out, dice, values))
    nests.consume(out, dice, replace(outcome, written=(box((_TRIPS,)), identity(1))))


def listed_ops(out: Function, dice: Dice) -> None:
    ops = [dice.pick(list(SAMPLES)) for _ in range(_OPS_PER_STEP)]
    write_cases(out, dice, [dice.pick(cases_of(op)) for op in ops])
