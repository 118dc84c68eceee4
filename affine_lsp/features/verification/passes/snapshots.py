"""Reads an IR dump as a list of snapshots: what was printed before or after each pass."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath

from affine_lsp.equivalence.model.spelling import spelling_of, text_of
from affine_lsp.equivalence.model.terms import NotModelled, digest
from affine_lsp.features.verification.functions import symbols_in
from affine_lsp.features.verification.verdicts import CannotVerify
from affine_lsp.ir.document import Document
from affine_lsp.ir.op_table import is_function_like
from affine_lsp.ir.ops import Op
from affine_lsp.ir.symbols import signature_of
from affine_lsp.syntax.dumps import DumpHeader, dump_header
from affine_lsp.syntax.tree import Body

_UNNAMED = "no-symbol-name"
_COUNTERS = re.compile(r"(?:[0-9]+_)+")


@dataclass(frozen=True)
class Module:
    """Describes an op around a function, such as a `builtin.module` or a `gpu.module`."""

    key: str  # It has the op's name and symbol, as `-mlir-print-ir-tree-dir` names its folder.
    name: str = field(compare=False)  # It has no `@`, and is empty for an unnamed module.


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Describes one printed op.

    The pipeline's input and its result are snapshots without a header.
    """

    document: Document
    section: Body
    header: DumpHeader | None
    root: Op
    # These are the modules around `root`, if the dump tells.
    modules_around: tuple[Module, ...] | None
    # Unnamed modules that stand side by side write to the same files of a folder of dumps.
    may_be_overwritten: bool = False

    @property
    def pass_name(self) -> str:
        return (self.header.argument or self.header.pass_name) if self.header else ""

    @property
    def is_before(self) -> bool:
        return self.header is not None and self.header.when == "Before"

    @property
    def is_after(self) -> bool:
        return self.header is not None and self.header.when == "After"

    @property
    def has_failed(self) -> bool:
        return self.header is not None and self.header.has_failed

    @cached_property
    def anchor(self) -> tuple[str, str]:
        """Gives the name and the symbol of the op that the pass ran on."""
        return (self.header and self.header.anchor) or _label(self.root)

    @property
    def is_of_function_pass(self) -> bool:
        return self.anchor[0].endswith(".func")

    @cached_property
    def appearances(self) -> list["Appearance"]:
        """Gives its functions and globals.

        Whatever follows the printed op is no part of the dump.
        """
        found, seen = [], Counter[tuple[object, ...]]()
        for symbol in symbols_in(self.document, self.section):
            if self.header is None or self.root.contains(symbol.op):
                inner = reversed([_module(op) for op in symbol.op.ancestors()])
                modules, name = (*(self.modules_around or ()), *inner), _label(symbol.op)[1]
                found.append(Appearance(self, symbol.op, modules, name, seen[modules, name]))
                seen[modules, name] += 1
        return found

    @cached_property
    def copies(self) -> Counter[str]:
        """How many symbols of each name it holds."""
        return Counter(each.name for each in self.appearances)


@dataclass(frozen=True, eq=False)
class Appearance:
    """Describes a function or a global, as one snapshot shows it."""

    snapshot: Snapshot
    op: Op
    # The outermost comes first. Unless `has_full_path`, only the last few are known.
    modules: tuple[Module, ...]
    name: str
    ordinal: int  # It tells apart the functions of unnamed modules that stand side by side.

    @property
    def has_full_path(self) -> bool:
        return self.snapshot.modules_around is not None

    @property
    def is_alone(self) -> bool:
        """Tells whether it was printed without the module around it."""
        return self.op.parent is None

    @property
    def has_body(self) -> bool:
        return is_function_like(self.op) and any(self.op.blocks())

    @cached_property
    def interface(self) -> tuple[object, ...]:
        """What a pass on the function alone cannot change."""
        return self.op.name, self.has_body, signature_of(self.op)

    @cached_property
    def is_in_anchor(self) -> bool:
        """Tells whether the snapshot's pass may have run on it."""
        labels = map(_label, (self.op, *self.op.ancestors()))
        return self.snapshot.header is not None and self.snapshot.anchor in labels

    @property
    def is_input(self) -> bool:
        return self.snapshot.is_before and self.is_in_anchor

    @property
    def is_output(self) -> bool:
        return self.snapshot.is_after and self.is_in_anchor

    @cached_property
    def spelling(self) -> str:
        """Gives a digest that is equal for ops that differ only in names, aliases and locations."""
        try:
            return digest(spelling_of(self.op).text)
        except NotModelled:
            return digest(text_of(self.op))


def _label(op: Op) -> tuple[str, str]:
    return op.name, op.symbol[1:]


def _module(op: Op) -> Module:
    kind, name = _label(op)
    return Module(f"{kind.replace('.', '_')}_{name or _UNNAMED}", name)


def _module_of_folder(folder: str) -> Module:
    name = folder.split("_", 2)[-1]
    return Module(folder, "" if name == _UNNAMED else name)


def snapshots_in(
    document: Document, modules_around: tuple[Module, ...] | None = None
) -> Iterator[Snapshot]:
    """Yields a snapshot for each section that holds an op."""
    for section in document.tree.sections:
        if root := next(filter(None, map(document.op, section.units)), None):
            header = dump_header(section)
            is_outermost = header is not None and header.anchor is not None
            yield Snapshot(document, section, header, root, () if is_outermost else modules_around)


def is_file_of_tree(path: PurePath) -> bool:
    """Tells whether `-mlir-print-ir-tree-dir` names its files so."""
    return path.suffix == ".mlir" and bool(_COUNTERS.match(path.name))


def snapshots_of_tree(files: Mapping[PurePath, Document]) -> list[Snapshot]:
    """Puts the files of `-mlir-print-ir-tree-dir` in order. Their paths are relative to the folder.

    A file's name starts with one counter for each op from the outermost down to the printed one,
    and its folders name those ops.
    """
    places: dict[tuple[tuple[int, ...], PurePath], PurePath] = {}
    for path in files:
        counters = tuple(map(int, re.findall("[0-9]+", _COUNTERS.findall(path.name)[0])))
        if (other := places.setdefault((counters, path.parent), path)) != path:
            raise CannotVerify(
                f"{other} and {path} come from different runs: empty the folder, and dump again"
            )
    snapshots: list[Snapshot] = []
    for (counters, folder), path in sorted(places.items()):
        is_whole_path = len(folder.parts) == len(counters)
        around = tuple(map(_module_of_folder, folder.parts[:-1])) if is_whole_path else None
        is_shared = any(name.endswith(_UNNAMED) for name in folder.parts[1:])
        for snapshot in snapshots_in(files[path], around):
            snapshots.append(replace(snapshot, may_be_overwritten=is_shared))
    return snapshots
