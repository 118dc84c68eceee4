"""Finds what two versions share with their callers: signatures, arguments and globals."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from affine_lsp.equivalence.model.hashes import has_hash
from affine_lsp.equivalence.model.parameters import Parameters
from affine_lsp.equivalence.model.promises import argument_promises
from affine_lsp.equivalence.model.spelling import Definitions
from affine_lsp.equivalence.model.terms import NotModelled
from affine_lsp.ir.memory.buffers import Buffer, Origin
from affine_lsp.ir.memory.declarations import is_declared_distinct
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Block, Declaration, Op, Value
from affine_lsp.ir.symbols import signature_of
from affine_lsp.ir.types import MemRef, differ

Pair = frozenset[str | None]  # It has the keys of two arguments, or of an argument and a global.


def entry_of(function: Op) -> Block:
    entry = function.body
    if entry.label_offset == 0 and entry.unit:
        function.scope.document.op(entry.unit)  # A label declares its arguments once it is read.
    return entry


def key_of(argument: Value) -> str:
    """Returns the name by which both versions know the argument."""
    return f"a{argument.number}"


@dataclass(frozen=True)
class Version:
    function: Op
    definitions: Definitions

    @property
    def arguments(self) -> Sequence[Value]:
        return entry_of(self.function).arguments

    def ops(self) -> list[Op]:
        """Returns its ops, and those of all that it names."""
        return [op for user in self.definitions.reached_from(self.function) for op in user.walk()]

    def has_hash(self) -> bool:
        users = self.definitions.reached_from(self.function)
        return any(self.definitions.once(has_hash, user) for user in users)

    def globals(self) -> dict[str, Op]:
        """Returns, for each global that it may use, an op that gets it."""
        users = self.definitions.reached_from(self.function)
        return {op.symbol: op for user in users for op in self.definitions.once(_gets_in, user)}


def _gets_in(user: Op) -> list[Op]:
    return [op for op in user.walk() if has_trait(op, Trait.NAMES_GLOBAL)]


class OtherSignature(Exception):
    """The message says how the signatures differ."""


@dataclass(frozen=True)
class Normalization:
    """An argument or a result has a layout in one version, and is indexed by it in the other."""

    noun: str
    position: int
    before: MemRef
    after: MemRef

    @property
    def laid_out(self) -> MemRef:
        return self.before if self.before.layout else self.after

    def __str__(self) -> str:
        number = self.position + 1
        return f"{self.noun} {number} is `{self.after.text}`; before, `{self.before.text}`"


def _is_normalized(first: MemRef, second: MemRef) -> bool:
    """Tells whether one type could be the other with its layout folded into the subscripts."""
    laid_out, plain = (first, second) if first.layout else (second, first)
    is_alike = (first.element, first.space) == (second.element, second.space)
    layout = laid_out.layout_map
    if not is_alike or layout is None or plain.layout is not None:
        return False
    return len(plain.shape or ()) == len(layout.results)


def _normalizations(before: Op, after: Op) -> list[Normalization]:
    """Raises `OtherSignature` for any other change."""
    old, new, found = signature_of(before), signature_of(after), []
    if old is None or new is None:
        raise NotModelled(before if old is None else after, "has a signature that was not read")
    for noun, first, second in (
        ("argument", old.inputs, new.inputs),
        ("result", old.outputs, new.outputs),
    ):
        if len(first) != len(second):
            plural = "" if len(second) == 1 else "s"
            raise OtherSignature(f"it has {len(second)} {noun}{plural}; before, {len(first)}")
        for position, (a, b) in enumerate(zip(first, second)):
            if isinstance(a, MemRef) and isinstance(b, MemRef) and _is_normalized(a, b):
                found.append(Normalization(noun, position, a, b))
            elif differ(a, b):
                raise OtherSignature(f"{noun} {position + 1} is `{b.text}`; before, `{a.text}`")
            elif a != b:
                raise NotModelled(after, f"has `{b.text}` for `{a.text}`, which may be other types")
    return found


def is_constant(definition: Op | None) -> bool:
    data = definition.data if definition else None
    return isinstance(data, Declaration) and data.is_constant


def _undeclared_pairs(version: Version, globals_: Sequence[str]) -> set[Pair]:
    """Returns those that, for all that the file declares, may overlap."""
    memrefs = (each for each in version.arguments if isinstance(each.type, MemRef))
    arguments = {key_of(each): Buffer(each, Origin.ARGUMENT) for each in memrefs}
    definitions = {name: version.definitions.resolve(name, version.function) for name in globals_}
    buffers = arguments | {
        name: Buffer(definition, Origin.GLOBAL)
        for name, definition in definitions.items()
        if not is_constant(definition)
    }
    return {
        frozenset((first, second))
        for first, second in combinations(buffers, 2)
        if first in arguments and not is_declared_distinct(buffers[first], buffers[second])
    }


@dataclass
class Interface:
    versions: tuple[Version, Version]
    normalizations: list[Normalization]
    globals: dict[str, Op]  # Either version gets each of these, with this op.
    are_distinct: bool  # Arguments are taken to overlap nothing, whatever the file declares.
    overlapping: set[Pair]
    assumed_distinct: set[Pair]  # The first version does not declare that these are distinct.
    parameters: Parameters
    assumes_strides: bool = False  # `?` strides were taken to give each subscript its own cell.
    assumes_elided: bool = False  # Constants whose values were elided were taken to be unchanged.

    @staticmethod
    def between(before: Version, after: Version, are_distinct: bool) -> "Interface":
        """Raises `OtherSignature`. What only the second version declares becomes an assumption."""
        normalizations = _normalizations(before.function, after.function)
        promised = argument_promises(before.function)
        for new in (each for each in argument_promises(after.function) if each not in promised):
            reason = (
                f"gives argument {new.position + 1} the attribute `{new}`, which is not modelled"
            )
            raise NotModelled(after.function, reason)
        globals_ = dict(sorted((after.globals() | before.globals()).items()))
        undeclared = _undeclared_pairs(before, list(globals_))
        overlapping = set[Pair]()
        if not are_distinct:
            overlapping = undeclared & _undeclared_pairs(after, list(globals_))
        assumed = undeclared - overlapping
        parameters = Parameters(has_hash=before.has_hash() or after.has_hash())
        versions = before, after
        return Interface(
            versions, normalizations, globals_, are_distinct, overlapping, assumed, parameters
        )

    def laid_out(self, noun: str, position: int) -> MemRef | None:
        """Returns the type with the layout, if this argument or result was normalized."""
        changes = (c for c in self.normalizations if (c.noun, c.position) == (noun, position))
        return next((change.laid_out for change in changes), None)
