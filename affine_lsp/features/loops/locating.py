"""Finds the op that a line or a path names, and gives an op its path."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from affine_lsp.editing.names import counter_name
from affine_lsp.ir.document import editable
from affine_lsp.ir.op_table import Effect, effect_of, is_function_like
from affine_lsp.ir.ops import LoopData, Op, Source
from affine_lsp.ir.symbols import definitions_in, function_of
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.polyhedral.scop import Branch, Loop, Scop
from affine_lsp.syntax.lexemes import spelled_symbol, symbol_name
from affine_lsp.transforms.steps.paths import LoopPath, Part
from affine_lsp.transforms.steps.plans import Plan

_MAX_LISTED = 8


class NoSubject(ValueError):
    """A line or a path names nothing that the step is for, or the file cannot be read there."""


def _is_loop(op: Op) -> bool:
    return isinstance(op.data, LoopData) and bool(op.regions and op.body.arguments)


def _name_of(op: Op) -> str:
    """Returns the name of a loop's first variable, or of a load's result."""
    return op.body.arguments[0].name if op.regions else op.results[0].name


def _ops_in(parent: Op) -> Iterator[Op]:
    return (op for block in parent.blocks() for op in block.ops)


def _outermost_loops(ops: Iterable[Op]) -> Iterator[Op]:
    """Yields the loops that no other loop encloses, in any region but that of a function."""
    for op in ops:
        if op.regions and _is_loop(op):
            yield op
        elif op.regions and not is_function_like(op):
            yield from _outermost_loops(_ops_in(op))


def _loops_below(document: Source, parent: Op | None) -> Iterator[Op]:
    """Yields the outermost loops in `parent`. With None, it yields those in no function."""
    if parent:
        return _outermost_loops(_ops_in(parent))
    units = (unit for section in document.tree.sections for unit in section.units)
    return _outermost_loops(filter(None, map(document.op, units)))


def _members(document: Source, parent: Op | None) -> list[Op]:
    """Returns what the next part of a path can name: loops, and the loads in a loop's body."""
    body = parent.body.ops if parent and _is_loop(parent) else []
    loads = [op for op in body if effect_of(op) is Effect.LOAD and op.results]
    return [*_loops_below(document, parent), *loads]


def _functions_named(document: Source, name: str | None) -> list[Op]:
    """Returns the functions of that name. Each module or section of a file may have one."""
    sections = (definitions_in(document.scope(each)) for each in document.tree.sections)
    found = (op for section in sections for ops in section.values() for op in ops)
    named = (op for op in found if op.symbol == name and op.regions and is_function_like(op))
    return sorted(named, key=lambda op: op.start)


def _parent_in_path(op: Op) -> Op | None:
    return next((each for each in op.ancestors() if _is_loop(each) or is_function_like(each)), None)


def part_of(op: Op) -> Part:
    """Returns the last part of the op's path."""
    document = op.scope.document
    if is_function_like(op):
        earlier = [each for each in _functions_named(document, op.symbol) if each.start < op.start]
        return Part(spelled_symbol(op.symbol), len(earlier) + 1)
    name = _name_of(op)
    members = _members(document, _parent_in_path(op))
    return Part(name, [each for each in members if _name_of(each) == name].index(op) + 1)


def path_of(op: Op | None) -> LoopPath:
    """Returns the path of a function, a loop, or a load. None stands for the whole file."""
    if op is None:
        return LoopPath(())
    outer = () if is_function_like(op) else path_of(_parent_in_path(op)).parts
    return LoopPath((*outer, part_of(op)))


def _missing(document: Source, parent: Op | None, part: Part) -> NoSubject:
    """Returns the error for a part that names nothing, with the names that would do."""
    counts, parts = Counter[str](), list[str]()
    for loop in _loops_below(document, parent):
        counts[_name_of(loop)] += 1
        parts.append(str(Part(_name_of(loop), counts[_name_of(loop)])))
    if len(parts) > _MAX_LISTED:
        parts[_MAX_LISTED:] = ["…"]
    choices = f"; it has {', '.join(parts)}" if parts else ""
    place = str(path_of(parent)) if parent else "the file"
    return NoSubject(f"{place} has no loop {part}{choices}")


def _member_named(document: Source, parent: Op | None, part: Part) -> Op:
    """Finds the loop or the load that one part of a path names.

    A part may skip some levels, as long as only one loop further in has its name.
    """
    named = [op for op in _members(document, parent) if _name_of(op) == part.name]
    if not named:
        inside = (op for loop in _loops_below(document, parent) for op in loop.walk())
        named = [op for op in inside if _is_loop(op) and _name_of(op) == part.name]
        if len(named) > 1:
            paths = " or ".join(str(path_of(op)) for op in named[:_MAX_LISTED])
            raise NoSubject(f"{part} may mean {paths}; give the whole path")
    if len(named) < part.ordinal:
        raise _missing(document, parent, part)
    return named[part.ordinal - 1]


def _only_function(document: Source) -> Op | None:
    """Returns the function that holds all loops, so that a path can leave its name out."""
    nests = (top for top in editable(document).nests() if any(_outermost_loops([top])))
    functions = set(map(function_of, nests))
    if len(functions) > 1 and None not in functions:
        raise NoSubject("the file has several functions; start the path with one, such as @gemm/")
    return functions.pop() if len(functions) == 1 else None


def op_at_path(document: Source, path: LoopPath) -> Op | None:
    """Returns the op that a path names, or None for the whole file. Raises `NoSubject`."""
    parts = list(path.parts)
    if not parts:
        return None
    if parts[0].name.startswith("@"):
        first = parts.pop(0)
        functions = _functions_named(document, symbol_name(first.name))
        if len(functions) < first.ordinal:
            raise NoSubject(f"the file defines no function {first}")
        op: Op | None = functions[first.ordinal - 1]
    else:
        op = _only_function(document)
    for part in parts:
        op = _member_named(document, op, part)
    return op


def sibling_named(loop: Op, part: Part) -> Op:
    return _member_named(loop.scope.document, _parent_in_path(loop), part)


def planned_name(region: ScopRegion, plan: Plan, loop: Loop) -> str:
    """Returns the name that a loop of the plan's scop will have in the text."""
    counter = plan.derivation.counter_of(loop.variable)
    return counter_name(region.induction_variable(counter.loop).name, counter.roles)


def _planned_loops(scop: Scop, numbers: Sequence[int]) -> Iterator[Loop]:
    """Yields the outermost loops among some nodes. An `affine.parallel` counts as one."""
    for node in (scop.nodes[number] for number in numbers):
        if isinstance(node, Branch):
            yield from _planned_loops(scop, [number for arm in node.arms for number in arm])
        elif isinstance(node, Loop):
            yield from _planned_loops(scop, node.body) if node.continues_parent else [node]


def planned_paths(region: ScopRegion, plan: Plan) -> dict[int, LoopPath]:
    """Returns the path that each loop of the plan's scop will have once the plan is written."""
    (nest,) = region.roots
    paths = dict[int, LoopPath]()

    def visit(numbers: Sequence[int], outer: tuple[Part, ...], seen: Counter[str]) -> None:
        for loop in _planned_loops(plan.scop, numbers):
            name = planned_name(region, plan, loop)
            seen[name] += 1
            paths[loop.number] = path = LoopPath((*outer, Part(name, seen[name])))
            visit(loop.body, path.parts, Counter())

    parent = _parent_in_path(nest)
    siblings = _loops_below(nest.scope.document, parent)
    earlier = Counter(_name_of(op) for op in siblings if op.start < nest.start)
    visit(plan.scop.roots, path_of(parent).parts, earlier)
    return paths
