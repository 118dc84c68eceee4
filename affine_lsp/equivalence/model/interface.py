"""What two versions of a function share with their callers: arguments, results and globals."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from affine_lsp.equivalence.model.indices import Parameters
from affine_lsp.equivalence.model.operations import initializer_of
from affine_lsp.equivalence.model.program import View, axes
from affine_lsp.equivalence.model.spelling import Definitions
from affine_lsp.equivalence.model.terms import (
    Apply,
    Buffer,
    Builtin,
    Index,
    NotModelled,
    Operation,
    Term,
    digest,
)
from affine_lsp.ir.affine import AffineMap, Expr, constant, variable
from affine_lsp.ir.memory.compose import is_affine
from affine_lsp.ir.memory.injectivity import has_opaque_symbols, has_own_cells
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Block, Declaration, Op, Value
from affine_lsp.ir.symbols import signature_of
from affine_lsp.ir.types import INDEX, MemRef, Strided, Type, differ


def entry_of(function: Op) -> Block:
    entry = function.body
    if entry.label_offset == 0 and entry.unit:
        function.scope.document.op(entry.unit)  # a label declares its arguments once it is read
    return entry


def key_of(argument: Value) -> str:
    """By which both versions know it."""
    return f"a{argument.number}"


@dataclass(frozen=True)
class Version:
    function: Op
    definitions: Definitions

    @property
    def arguments(self) -> Sequence[Value]:
        return entry_of(self.function).arguments

    def globals(self) -> dict[str, Op]:
        """For each global that it may use, an op that gets it."""
        users = self.definitions.reached_from(self.function)
        inside = (op for user in users for op in user.walk())
        return {op.symbol: op for op in inside if has_trait(op, Trait.NAMES_GLOBAL)}


class OtherSignature(Exception):
    """The message says how the signatures differ."""


def _is_normalized(old: Type, new: Type) -> bool:
    """Whether `new` could be `old` with its layout folded into the subscripts."""
    if not isinstance(old, MemRef) or not isinstance(new, MemRef) or not old.layout_map:
        return False
    is_alike = (old.element, old.space) == (new.element, new.space) and new.layout is None
    return is_alike and len(new.shape or ()) == len(old.layout_map.results)


def _changed_types(before: Op, after: Op) -> dict[Type, Type]:
    """Each type that a layout explains, with what it is in the other version."""
    old, new, changed = signature_of(before), signature_of(after), dict[Type, Type]()
    if old is None or new is None:
        raise NotModelled(before if old is None else after, "has a signature that was not read")
    for noun, first, second in (
        ("argument", old.inputs, new.inputs),
        ("result", old.outputs, new.outputs),
    ):
        if len(first) != len(second):
            plural = "" if len(second) == 1 else "s"
            raise OtherSignature(f"it has {len(second)} {noun}{plural}; before, {len(first)}")
        for number, (a, b) in enumerate(zip(first, second), 1):
            if _is_normalized(a, b) or _is_normalized(b, a):
                changed |= {a: b, b: a}
            elif differ(a, b):
                raise OtherSignature(f"{noun} {number} is `{b.text}`; before, `{a.text}`")
            elif a != b:
                raise NotModelled(after, f"has `{b.text}` for `{a.text}`, which may be other types")
    return changed


@dataclass
class Interface:
    changed_types: dict[Type, Type]
    globals: dict[str, Op]  # those that either version gets
    are_distinct: bool  # arguments overlap neither each other nor globals
    parameters: Parameters = field(default_factory=Parameters)
    assumes_strides: bool = False  # that `?` strides give each subscript its own cell
    shared: tuple[Value, Value] | None = None  # two arguments that a run gives the same memref

    @staticmethod
    def between(before: Version, after: Version, are_distinct: bool) -> "Interface":
        changed = _changed_types(before.function, after.function)
        return Interface(
            changed, dict(sorted((after.globals() | before.globals()).items())), are_distinct
        )

    def layout_of(self, kind: MemRef, op: Op, is_argument: bool = False) -> tuple[Expr, ...] | None:
        """The address of a cell, if subscripts will not do for comparing cells."""
        layout = kind.layout_map
        if kind.layout is None:
            return None
        if layout is None or (has_opaque_symbols(layout) and not self._assumes(kind, is_argument)):
            raise NotModelled(op, f"has the type `{kind.text}`, whose layout is not affine")
        if kind not in self.changed_types and has_own_cells(kind):
            return None
        if layout.symbols or not all(map(is_affine, layout.results)):
            raise NotModelled(op, f"has the type `{kind.text}`, whose layout has a symbol")
        return layout.apply(axes(layout.dims))

    def _assumes(self, kind: MemRef, is_argument: bool) -> bool:
        is_strided = isinstance(kind.layout, Strided) and 0 not in kind.layout.strides
        self.assumes_strides = is_strided and is_argument and self.are_distinct
        return self.assumes_strides

    def _sizes(self, kind: MemRef, value: Value) -> tuple[Expr, ...]:
        other = self.changed_types.get(kind)
        if (
            kind.layout is None
            and isinstance(other, MemRef)
            and isinstance(other.layout, AffineMap)
        ):
            lasts = other.layout.apply(size - 1 for size in self._sizes(other, value))
            ends = zip(kind.shape or (), lasts)
            return tuple(last + 1 if size is None else constant(size) for size, last in ends)
        sizes = []
        for axis, size in enumerate(kind.shape or ()):
            name = f"{key_of(value)}_{axis}"
            if size is None and name not in self.parameters.extents:
                self.parameters.extents.append(name)
                self.parameters.in_use.append(name)
                self.parameters.names[name] = f"dim({value.spelling}, {axis})"
            sizes.append(variable(name) if size is None else constant(size))
        return tuple(sizes)

    def arguments(self, version: Version) -> list[Term | View]:
        meanings = [self._argument(value, version.function) for value in version.arguments]
        if self.shared:
            meanings[self.shared[1].number] = meanings[self.shared[0].number]
        return meanings

    def _argument(self, value: Value, function: Op) -> Term | View:
        kind, key = value.type, key_of(value)
        if not isinstance(kind, MemRef):
            self.parameters.names.setdefault(key, value.spelling)
            if kind != INDEX:
                return Apply(Operation(Builtin.ARGUMENT, kind, (key,)))
            self.parameters.in_use.append(key)
            return Index(variable(key))
        check_memref(kind, function)
        buffer = Buffer(value.spelling, kind.element, self._sizes(kind, value), kind, key=key)
        buffer.layout = self.layout_of(kind, function, is_argument=True)
        buffer.contents = Operation(Builtin.INITIAL, kind.element, (key,))
        return View.of(buffer, kind)

    def global_buffer(self, name: str, version: Version) -> Buffer:
        """Its first contents are another value if its definition differs."""
        user = self.globals[name]
        definition = version.definitions.resolve(name, version.function)
        data = definition.data if definition else None
        kind = data.type if isinstance(data, Declaration) else user.result_types[0]
        if not isinstance(kind, MemRef) or kind != user.result_types[0] or kind.cells is None:
            raise NotModelled(definition or user, f"changes the type of `{name}`")
        check_memref(kind, user)
        sizes = tuple(constant(size or 0) for size in kind.shape or ())
        buffer = Buffer(name, kind.element, sizes, kind, key=name, definition=definition)
        buffer.layout = self.layout_of(kind, user)
        buffer.initializer = initializer_of(definition, kind) if definition else None
        fingerprint = digest(repr(buffer.initializer))
        if definition and buffer.initializer is None:
            fingerprint = version.definitions.fingerprint(definition)
        buffer.contents = Operation(Builtin.INITIAL, kind.element, (name, fingerprint))
        return buffer


def check_memref(kind: MemRef, op: Op) -> None:
    if kind.shape is None:
        raise NotModelled(op, f"has the type `{kind.text}`, whose rank is not known")
    if isinstance(kind.element, MemRef):
        raise NotModelled(op, f"has the type `{kind.text}`, which holds memrefs")
