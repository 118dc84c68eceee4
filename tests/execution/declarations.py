"""Checks, as a program runs, that the memory it declares distinct really is.

An input on which a declaration is false says nothing about an edit. The checks take a memref to
cover every address from its first cell to its last.
"""

import re
from itertools import combinations

_MEMREF = r"memref<(?:[^<>]|<[^<>]*>)*>"
_ARGUMENT = re.compile(rf"(%\w+): ({_MEMREF})( \{{[^}}]*llvm\.noalias)?")
_DISTINCT_OBJECTS = re.compile(r" *(%\w+).* = memref\.distinct_objects ([^{:]*).* : (.*)")


def _address_range(memref: str, type_: str, name: str) -> list[str]:
    """Ops that define `NAME.start` and `NAME.end`."""
    *extents, element = re.split(r"(?<=[\d?])x", type_[len("memref<") : -1].split(",")[0])
    rank = len(extents)
    cell_bytes = 8 if element == "index" else -(-int(re.search(r"\d+", element)[0]) // 8)
    metadata = ", ".join([f"memref<{element}>", *["index"] * (1 + 2 * rank)])
    ops = [
        f"{name}:{2 + 2 * rank} = memref.extract_strided_metadata {memref} : {type_} -> {metadata}",
        f"{name}.base = memref.extract_aligned_pointer_as_index {memref} : {type_} -> index",
    ]
    # The symbols are the base, the offset, the sizes and the strides.
    operands = ", ".join([f"{name}.base", *(f"{name}#{k}" for k in range(1, 2 + 2 * rank))])
    symbols = ", ".join(f"s{k}" for k in range(2 + 2 * rank))
    reach = "".join(f" + (s{2 + axis} - 1) * s{2 + rank + axis}" for axis in range(rank))
    for which, cell in (("start", "s1"), ("end", f"s1{reach} + 1")):
        address = f"affine_map<()[{symbols}] -> (s0 + ({cell}) * {cell_bytes})>"
        ops.append(f"{name}.{which} = affine.apply {address}()[{operands}]")
    return ops


def _expect_apart(first: str, second: str) -> str:
    operands = f"{first}.start, {first}.end, {second}.start, {second}.end"
    return f"func.call @expect_apart({operands}) : (index, index, index, index) -> ()"


def checks_of_marks(header: str) -> list[str]:
    """An argument marked `llvm.noalias` overlaps neither another argument nor the global."""
    if "llvm.noalias" not in header:
        return []
    ops, is_marked = [], {}
    for argument, type_, mark in _ARGUMENT.findall(header):
        name = f"{argument}.range"
        is_marked[name] = bool(mark)
        ops += _address_range(argument, type_, name)
        if mark:
            operands = f"{name}.start, {name}.end"
            ops.append(f"func.call @expect_apart_from_global({operands}) : (index, index) -> ()")
    pairs = combinations(is_marked, 2)
    return ops + [_expect_apart(a, b) for a, b in pairs if is_marked[a] or is_marked[b]]


def checks_of_distinct_objects(line: str) -> list[str]:
    """The operands of `memref.distinct_objects` do not overlap. Other lines need no check."""
    found = "distinct_objects" in line and _DISTINCT_OBJECTS.match(line)
    if not found:
        return []
    operands = zip(re.findall(r"%[\w#]+", found[2]), re.findall(_MEMREF, found[3]), strict=True)
    ops, names = [], []
    for position, (memref, type_) in enumerate(operands):
        names.append(f"%range.{found[1][1:]}.{position}")
        ops += _address_range(memref, type_, names[-1])
    return ops + [_expect_apart(*pair) for pair in combinations(names, 2)]
