"""Adds checks to a function that mlir-opt has printed with its affine ops lowered.

MLIR's own runtime verification skips vector accesses and aborts the process, and with it the
whole batch. These checks set a flag in the runtime and carry on with a harmless index. A
division by zero and a failed assertion end only their own kernel, and are recorded as its ending.
"""

import re
from itertools import count

from tests.execution.declarations import checks_of_distinct_objects, checks_of_marks

TRAPPED, ASSERTED = 1, 2
_DIVISION = re.compile(r" = arith\.(?:div|rem)[su]i [^,]+, (?P<divisor>\S+) .*: (?P<type>\w+)$")
_NONZERO = re.compile(r"%c-?[1-9]\w*")  # as mlir-opt names a constant
_ASSERTION = re.compile(r"^ *cf\.assert ([^,]+),")
_ACCESS = re.compile(
    r"(?P<head>.*\b(?:memref|vector)\.(?:load|store) (?:\S+, )?(?P<memref>%[\w#]+))"
    r"\[(?P<indices>[^\]]+)\](?P<tail>.* : (?P<type>memref<(?P<shape>(?:[\d?]+x)+).*?>)"
    r"(?:, vector<(?P<lanes>(?:\d+x)+)\w+>)?)$"
)
_PARALLEL = re.compile(r"scf\.parallel \((.*?)\) = \((.*?)\) to \((.*?)\) step \((.*?)\)")
_FASTMATH_OF_CAST = re.compile(r"(arith\.(?:ext|trunc)f \S+) fastmath<[^>]*>")
_MAP_LAYOUT = re.compile(r"(memref<[\w?]+), affine_map<[^>]*->[^>]*>")
_LAYOUT_SYMBOLS = re.compile(r"(memref\.alloca?\([^)]*\))\[[^\]]*\]")
_STRIDED_ALLOC = re.compile(
    r"(?P<result>%\w+) = memref\.alloc\(\).* : (?P<type>memref<(?P<shape>(?:\d+x)+)"
    r"(?P<element>\w+), strided<\[(?P<strides>[\d, ]+)\](?:, offset: (?P<offset>\d+))?>>)"
)


def without_map_layouts(text: str) -> str:
    """MLIR cannot lower these. They are one-to-one here, so subscripts keep their meaning."""
    return _LAYOUT_SYMBOLS.sub(r"\1", _MAP_LAYOUT.sub(r"\1", text))


def _extents(shape: str) -> list[str]:
    return shape.split("x")[:-1]


def _flat_allocation(found: re.Match[str]) -> str:
    """MLIR cannot lower a strided alloc either, so it becomes a view of a flat one."""
    sizes = [int(extent) for extent in _extents(found["shape"])]
    strides = [int(stride) for stride in found["strides"].split(",")]
    offset = int(found["offset"] or 0)
    length = offset + 1 + sum(size * stride for size, stride in zip(sizes, strides, strict=True))
    flat, name = f"memref<{length}x{found['element']}>", f"%flat.{found['result'][1:]}"
    return (
        f"{name} = memref.alloc() : {flat} {found['result']} = memref.reinterpret_cast {name} to "
        f"offset: [{offset}], sizes: {sizes}, strides: {strides} : {flat} to {found['type']}"
    )


class _Checks:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.constants: set[int] = set()
        # The values that are in scope, by the op that computes them, with their indentation.
        self._available: dict[str, tuple[str, int]] = {}
        self._serial = count()
        self._margin = 0

    def move_to(self, line: str) -> None:
        margin = len(line) - len(line.lstrip())
        if margin < self._margin:
            self._available = {op: at for op, at in self._available.items() if at[1] <= margin}
        self._margin = margin

    def _constant(self, number: int) -> str:
        self.constants.add(number)
        return f"%constant.{number}"

    def _value(self, op: str) -> str:
        if op not in self._available:
            name = f"%check.{next(self._serial)}"
            self.lines.append(f"{name} = {op}")
            self._available[op] = name, self._margin
        return self._available[op][0]

    def _limit(self, access: re.Match[str], axis: int, extent: str, lanes: int) -> str:
        if extent != "?":
            return self._constant(int(extent) - lanes + 1)
        size = self._value(
            f"memref.dim {access['memref']}, {self._constant(axis)} : {access['type']}"
        )
        return self._value(f"arith.subi {size}, {self._constant(lanes - 1)} : index")

    def _add_span(self, access: re.Match[str], extents: list[str], at: list[str], lanes: int):
        """A vector that need not fit in a row goes on in the next, but stays in the buffer."""
        rows, columns = (self._limit(access, axis, extents[axis], 1) for axis in (0, 1))
        rows_left = self._value(f"arith.subi {rows}, {at[0]} : index")
        cells_left = self._value(f"arith.muli {rows_left}, {columns} : index")
        last = self._value(f"arith.addi {at[1]}, {self._constant(lanes - 1)} : index")
        self._value(f"func.call @within({last}, {cells_left}) : (index, index) -> index")

    def end_unless(self, condition: str, ending: int) -> None:
        how = self._value(f"arith.constant {ending} : i64")
        self.lines.append(f"func.call @end_unless({condition}, {how}) : (i1, i64) -> ()")

    def add_division(self, line: str, division: re.Match[str]) -> None:
        zero = self._value(f"arith.constant 0 : {division['type']}")
        test = f"arith.cmpi ne, {division['divisor']}, {zero} : {division['type']}"
        self.end_unless(self._value(test), TRAPPED)
        self.lines.append(line)

    def add_access(self, access: re.Match[str]) -> None:
        extents = _extents(access["shape"])
        lanes = [int(width) for width in _extents(access["lanes"] or "")]
        lanes = [1] * (len(extents) - len(lanes)) + lanes
        indices, checked = access["indices"].split(", "), []
        if len(extents) == 2 and lanes[1] > 1 and (extents[1] == "?" or lanes[1] > int(extents[1])):
            self._add_span(access, extents, indices, lanes[1])
            lanes = [1, 1]
        for axis, index in enumerate(indices):
            limit = self._limit(access, axis, extents[axis], lanes[axis])
            checked.append(
                self._value(f"func.call @within({index}, {limit}) : (index, index) -> index")
            )
        self.lines.append(f"{access['head']}[{', '.join(checked)}]{access['tail']}")

    def add_parallel(self, line: str, loop: re.Match[str]) -> None:
        """Lets the runtime choose the order, or a loop wrongly made parallel would still work."""
        names, *bounds = (group.split(", ") for group in loop.groups())
        turns = [f"%turn.{name[1:]}" for name in names]
        self.lines.append(line[: loop.start(1)] + ", ".join(turns) + line[loop.end(1) :])
        for name, *operands in zip(names, turns, *bounds, strict=True):
            self.lines.append(
                f"{name} = func.call @reorder({', '.join(operands)})"
                " : (index, index, index, index) -> index"
            )


def with_checks(function: str) -> str:
    # On the heap, stack buffers are poisoned too.
    function = function.replace("memref.alloca(", "memref.alloc(")
    # The lowering leaves this attribute behind, in a dialect that the runner does not load.
    function = _FASTMATH_OF_CAST.sub(r"\1", function)
    header, *body = _STRIDED_ALLOC.sub(_flat_allocation, function).split("\n")
    checks = _Checks()
    for line in body:
        checks.move_to(line)
        if "[" in line and (access := _ACCESS.match(line)):
            checks.add_access(access)
        elif loop := _PARALLEL.search(line):
            checks.add_parallel(line, loop)
        elif assertion := _ASSERTION.match(line):
            checks.end_unless(assertion[1], ASSERTED)
        elif (division := _DIVISION.search(line)) and not _NONZERO.fullmatch(division["divisor"]):
            checks.add_division(line, division)
        else:
            checks.lines += [*checks_of_distinct_objects(line), line]
    constants = [f"%constant.{n} = arith.constant {n} : index" for n in sorted(checks.constants)]
    return "\n".join([header, *checks_of_marks(header), *constants, *checks.lines])
