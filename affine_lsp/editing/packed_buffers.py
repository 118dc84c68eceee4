"""Writes a packed buffer: its alloc, the loops that fill it, and the loads that now read it."""

from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.editing import loops
from affine_lsp.editing.annotations import Annotations, annotations_of
from affine_lsp.editing.builder import EditBuilder
from affine_lsp.editing.cleanup import Cleanup
from affine_lsp.editing.era import era_of
from affine_lsp.editing.expressions import Spell, print_subscripts
from affine_lsp.editing.names import Namer, counter_name, derived_name
from affine_lsp.editing.new_ops import index_op
from affine_lsp.editing.whitespace import (
    indent_unit_of,
    indented,
    insertion_after,
    insertion_before,
)
from affine_lsp.ir.affine import Atom, Expr, spelling_of
from affine_lsp.ir.memory.compose import Extent, compose
from affine_lsp.ir.memory.domains import Constraint, is_affine_loop
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import LoopDim, Op, Value
from affine_lsp.ir.types import MemRef
from affine_lsp.syntax.spans import Span, Splice

_ALIGNMENT = 64  # This is a cache line, and the widest vector register.


@dataclass(frozen=True, slots=True)
class Packing:
    """One packed buffer. Its expressions are over the variables of the loops around its loads."""

    loads: Sequence[Op]
    source: Value
    source_subscripts: tuple[Expr, ...]
    dims: Sequence[LoopDim]  # These are the loops of the copy.
    guard: Sequence[Constraint]  # The copy of a cell runs only if these hold.
    subscripts: tuple[Expr, ...]
    sizes: tuple[Expr, ...]

    @property
    def source_type(self) -> MemRef:
        kind = self.loads[0].uses[0].type
        assert isinstance(kind, MemRef)
        return kind

    @property
    def type(self) -> str:
        extents = "".join(f"{'?' if size.terms else size.const}x" for size in self.sizes)
        return f"memref<{extents}{self.source_type.element.text}>"


def _owner_of(packing: Packing, loop: Op) -> Op:
    """Returns the outermost loop whose iterations can all use one buffer, one after the other."""
    atoms = (atom for size in packing.sizes for atom in size.variables())
    operands = [atom for atom in atoms if isinstance(atom, Value)]
    while (parent := loop.parent) and is_affine_loop(parent):
        if has_trait(parent, Trait.CONCURRENT) or any(map(parent.defines, operands)):
            break
        loop = parent
    return loop


def _allocation(packing: Packing, name: str, loop: Op, namer: Namer) -> list[str]:
    lines, operands = list[str](), list[str]()
    for size in (size for size in packing.sizes if size.terms):
        if size.as_variable is not None and isinstance(compose(size).as_variable, Extent):
            operands.append(spelling_of(size.as_variable))
        else:  # It is negative where the loop does not run.
            operands.append(namer.fresh(f"{name}_size"))
            lines.append(f"{operands[-1]} = {index_op(EditBuilder(), loop, size, clamped=True)}")
    alloc = f"{era_of(loop).spell('memref.alloc')}({', '.join(operands)})"
    return [*lines, f"{name} = {alloc} {{alignment = {_ALIGNMENT} : i64}} : {packing.type}"]


def _guarded(
    lines: list[str], constraints: Sequence[Constraint], loop: Op, spell: Spell
) -> list[str]:
    if not constraints:
        return lines
    guard = loops.Guard(constraints, Annotations(), (), (), (), ())
    return loops.guarded(lines, guard, indent_unit_of(loop), False, spell)


def _copy(packing: Packing, name: str, loop: Op, namer: Namer) -> list[str]:
    """Returns the loops that fill the buffer. Each condition stands as far out as it can."""
    names: dict[Atom, str] = {
        dim.variable: namer.fresh(counter_name(dim.variable.name, ["pack"])) for dim in packing.dims
    }

    def spell(atom: Atom) -> str:
        return names.get(atom) or spelling_of(atom)

    element = namer.fresh(derived_name(packing.source.name, "element"))
    source = f"{packing.source.spelling}[{print_subscripts(packing.source_subscripts, spell)}]"
    target = f"{name}[{print_subscripts(packing.subscripts, spell)}]"
    lines = [
        f"{element} = affine.load {source} : {packing.source_type.text}",
        f"affine.store {element}, {target} : {packing.type}",
    ]
    pending = list(packing.guard)
    for dim in reversed(packing.dims):
        own = [each for each in pending if dim.variable in each[0].variables()]
        pending = [each for each in pending if each not in own]
        body = indented(_guarded(lines, own, loop, spell), indent_unit_of(loop))
        lines = [loops.for_header(dim, spell, False, (), (None, None)), *body, "}"]
    return _guarded(lines, pending, loop, spell)


def _redirect(builder: EditBuilder, load: Op, packing: Packing, name: str) -> None:
    annotations = annotations_of(load)
    cell = f"{name}[{print_subscripts(packing.subscripts)}]{annotations.dictionary_suffix}"
    new = f"affine.load {cell} : {packing.type}{annotations.location_suffix}"
    builder.replace(load, Span(load.name_span.start, load.end), new)


def write_packings(loop: Op, packings: Sequence[Packing]) -> list[Splice]:
    """Returns the edit that fills each buffer just before the loop, and has its loads read it."""
    text, namer, builder = loop.scope.document.text, Namer(loop.scope), EditBuilder()
    above, below = dict[Op, list[str]](), dict[Op, list[str]]()
    cleanup = Cleanup(within=set(loop.walk()))
    for packing in packings:
        name = namer.fresh(derived_name(packing.source.name, "packed"))
        owner, dealloc = _owner_of(packing, loop), era_of(loop).spell("memref.dealloc")
        above.setdefault(owner, []).extend(_allocation(packing, name, loop, namer))
        above.setdefault(loop, []).extend(_copy(packing, name, loop, namer))
        below.setdefault(owner, []).append(f"{dealloc} {name} : {packing.type}")
        for load in packing.loads:
            _redirect(builder, load, packing, name)
            cleanup.release(load.uses)
    return [
        *(insertion_before(text, op.span, lines) for op, lines in above.items()),
        *(insertion_after(text, op.span, lines) for op, lines in below.items()),
        *builder.splices,
        *cleanup.deletions(),
    ]
