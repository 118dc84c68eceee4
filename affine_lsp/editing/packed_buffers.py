"""Writes a packed buffer: its alloc, the loops that copy to and from it, and its accesses."""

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
from affine_lsp.ir.memory.domains import Constraint
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import LoopDim, Op, Value
from affine_lsp.ir.types import MemRef
from affine_lsp.syntax.spans import Span, Splice

_LEAST_ALIGNMENT = 64  # This is a cache line, and the widest vector register.


@dataclass(frozen=True, slots=True)
class Packing:
    """Describes one packed buffer.

    Its expressions use the variables of the loops around its accesses.
    """

    accesses: Sequence[Op]
    source: Value
    source_subscripts: tuple[Expr, ...]
    dims: Sequence[LoopDim]  # These are the loops of the copy.
    guard: Sequence[Constraint]  # The copy of a cell runs only if these hold.
    subscripts: tuple[Expr, ...]
    sizes: tuple[Expr, ...]

    @property
    def source_type(self) -> MemRef:
        kind = self.source.type
        assert isinstance(kind, MemRef)
        return kind

    @property
    def alignment(self) -> int:
        """LLVM takes a vector in memory to be aligned to its size, rounded up to a power of two."""
        element_bytes = self.source_type.element.bytes or 1
        return max(_LEAST_ALIGNMENT, 1 << (element_bytes - 1).bit_length())

    @property
    def type(self) -> str:
        extents = "".join(f"{'?' if size.terms else size.const}x" for size in self.sizes)
        return f"memref<{extents}{self.source_type.element.text}>"


def _allocation(packing: Packing, name: str, loop: Op, namer: Namer) -> list[str]:
    """Returns the lines that allocate the buffer, after any that compute its sizes."""
    lines, operands = list[str](), list[str]()
    for size in (size for size in packing.sizes if size.terms):
        if size.as_variable is not None and isinstance(compose(size).as_variable, Extent):
            operands.append(spelling_of(size.as_variable))
        else:  # It is negative where the loop does not run.
            operands.append(namer.fresh(f"{name}_size"))
            lines.append(f"{operands[-1]} = {index_op(EditBuilder(), loop, size, clamped=True)}")
    alloc = f"{era_of(loop).spell('memref.alloc')}({', '.join(operands)})"
    return [*lines, f"{name} = {alloc} {{alignment = {packing.alignment} : i64}} : {packing.type}"]


def _guarded(
    lines: list[str], constraints: Sequence[Constraint], loop: Op, spell: Spell
) -> list[str]:
    if not constraints:
        return lines
    guard = loops.NewGuard(constraints, Annotations(), (), (), (), ())
    return loops.guarded(lines, guard, indent_unit_of(loop), False, spell)


def _copy(packing: Packing, name: str, loop: Op, namer: Namer, role: str) -> list[str]:
    """Returns the loops that "pack" or "unpack". Each condition stands as far out as it can."""
    names: dict[Atom, str] = {
        dim.variable: namer.fresh(counter_name(dim.variable.name, [role])) for dim in packing.dims
    }

    def spell(atom: Atom) -> str:
        return names.get(atom) or spelling_of(atom)

    element = namer.fresh(derived_name(packing.source.name, "element"))
    subscripts = print_subscripts(packing.source_subscripts, spell)
    original = f"{packing.source.spelling}[{subscripts}] : {packing.source_type.text}"
    packed = f"{name}[{print_subscripts(packing.subscripts, spell)}] : {packing.type}"
    if role == "pack":
        lines = [f"{element} = affine.load {original}", f"affine.store {element}, {packed}"]
    else:
        lines = [f"{element} = affine.load {packed}", f"affine.store {element}, {original}"]
    pending = list(packing.guard)
    for dim in reversed(packing.dims):
        own = [each for each in pending if dim.variable in each[0].variables()]
        pending = [each for each in pending if each not in own]
        body = indented(_guarded(lines, own, loop, spell), indent_unit_of(loop))
        lines = [loops.for_header(dim, spell, False, (), (None, None)), *body, "}"]
    return _guarded(lines, pending, loop, spell)


def _is_store(op: Op) -> bool:
    return effect_of(op) is Effect.STORE


def _redirect(builder: EditBuilder, access: Op, packing: Packing, name: str) -> None:
    """Makes a load or a store use the packed buffer."""
    annotations = annotations_of(access)
    head = f"affine.store {access.uses[0].value.spelling}," if _is_store(access) else "affine.load"
    cell = f"{name}[{print_subscripts(packing.subscripts)}]{annotations.dictionary_suffix}"
    new = f"{head} {cell} : {packing.type}{annotations.location_suffix}"
    builder.replace(access, Span(access.name_span.start, access.end), new)


def write_packings(loop: Op, packings: Sequence[Packing]) -> list[Splice]:
    """Returns the edit that has the loop use the buffers, which live for just one run of it.

    So each iteration of the loops around it has its own, and those can still be made parallel.
    """
    text = loop.scope.document.text
    namer = Namer(loop.scope)
    builder = EditBuilder()
    above = list[str]()
    below = list[str]()
    cleanup = Cleanup(within=set(loop.walk()))
    for packing in packings:
        name = namer.fresh(derived_name(packing.source.name, "packed"))
        above += _allocation(packing, name, loop, namer)
        if not all(map(_is_store, packing.accesses)):
            above += _copy(packing, name, loop, namer, "pack")
        if any(map(_is_store, packing.accesses)):
            below += _copy(packing, name, loop, namer, "unpack")
        below.append(f"{era_of(loop).spell('memref.dealloc')} {name} : {packing.type}")
        for access in packing.accesses:
            _redirect(builder, access, packing, name)
            cleanup.release(access.uses[1:] if _is_store(access) else access.uses)
    around = [insertion_before(text, loop.span, above), insertion_after(text, loop.span, below)]
    return [*around, *builder.splices, *cleanup.deletions()]
