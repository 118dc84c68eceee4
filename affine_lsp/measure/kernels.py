"""Finds the function to time, and what its module needs from outside."""

import re
from dataclasses import dataclass
from functools import cached_property

from affine_lsp.ir.constants import has_initializer, is_elided
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Declaration, Op
from affine_lsp.ir.symbols import (
    definitions_in,
    is_function,
    is_global,
    is_private,
    path_of,
    signature_of,
)
from affine_lsp.ir.types import MemRef, Signature
from affine_lsp.ir.verifier.problems import problems_in
from affine_lsp.measure.errors import BenchError
from affine_lsp.syntax.weights import MARK, Abridged, abridge_text

PROBE = "@affine_lsp_probe"  # The driver reports the cells of a global of this name.
_ESCAPE = re.compile(rb'\\([0-9a-fA-F]{2}|[nt"\\])')
_ESCAPED = {b"n": b"\n", b"t": b"\t", b'"': b'"', b"\\": b"\\"}


@dataclass(frozen=True)
class Global:
    op: Op
    type: MemRef
    is_constant: bool
    is_made_up: bool  # The file lacks its values.
    is_result: bool  # It is public and can be written, so callers see what is left in it.

    @property
    def linker_name(self) -> bytes:
        def unescaped(found: re.Match[bytes]) -> bytes:
            return _ESCAPED.get(found[1]) or bytes.fromhex(found[1].decode())

        return _ESCAPE.sub(unescaped, self.op.symbol[1:].encode())


@dataclass(frozen=True)
class Kernel:
    """Describes a function in its file."""

    document: Document
    function: Op
    signature: Signature
    source: Abridged | None  # Without it, large constants that were set aside are made up.
    has_alternatives: bool  # Whether it was chosen among several public functions.
    distinct: frozenset[int] = frozenset()  # LLVM is told that these arguments overlap nothing.
    normalized: frozenset[int] = frozenset()  # These arguments were written with a layout map.

    @property
    def name(self) -> str:
        """Gives its path, without `@` and without the outermost module."""
        return _name_of(self.function)

    @cached_property
    def neighbours(self) -> list[Op]:
        """Gives the functions and globals of its module, itself included."""
        found = definitions_in(self.function.scope.section).values()
        return [op for ops in found for op in ops if op.block is self.function.block]

    @cached_property
    def globals(self) -> list[Global]:
        """Gives the globals that are given values, or whose values are compared."""
        found = []
        for op in filter(is_global, self.neighbours):
            if isinstance(declared := op.written_data, Declaration):
                text = self.document.text[op.start : op.end]
                is_external = not has_initializer(op) and "uninitialized" not in text
                is_made_up = is_elided(op) or is_external or (not self.source and MARK in text)
                is_result = not declared.is_private and not declared.is_constant
                if isinstance(declared.type, MemRef) and (is_made_up or is_result):
                    found.append(
                        Global(op, declared.type, declared.is_constant, is_made_up, is_result)
                    )
        return sorted(found, key=lambda each: each.op.symbol)


def _name_of(function: Op) -> str:
    path, modules = path_of(function), list(function.ancestors())
    inner = path[1:] if modules and modules[-1].symbol else path
    return "::".join(part[1:] for part in inner)


def functions_in(document: Document) -> list[Op]:
    """Returns the functions that have a body, in the order of the text."""
    found = (
        op
        for section in document.tree.sections
        for ops in definitions_in(document.scope(section)).values()
        for op in ops
    )
    functions = (op for op in found if is_function(op) and any(op.blocks()))
    return sorted(functions, key=lambda op: op.start)


def _first_error(document: Document) -> str | None:
    for problem in (each for unit in document.units() for each in problems_in(document, unit)):
        if problem.code == "syntax-error":
            return f"line {document.lines.line_of(problem.span.start) + 1}: {problem.message}"
    return None


def _chosen(functions: list[Op], name: str | None) -> Op:
    if name is None:
        return ([op for op in functions if not is_private(op)] or functions)[-1]
    wanted = name.replace("@", "")
    exact = [op for op in functions if _name_of(op) == wanted]
    found = exact or [op for op in functions if _name_of(op).endswith(f"::{wanted}")]
    if not found:
        names = ", ".join(f"@{_name_of(op)}" for op in functions[-8:])
        raise BenchError(f"there is no function @{wanted} with a body, only {names}")
    return found[-1]


def kernel_of(function: Op, document: Document, source: Abridged | None = None) -> Kernel:
    signature = signature_of(function)
    if signature is None:
        raise BenchError(_first_error(document) or "the function's signature cannot be read")
    public = [op for op in functions_in(document) if not is_private(op)]
    return Kernel(document, function, signature, source, len(public) > 1)


def read_kernel(source: str | Abridged, function: str | None = None) -> Kernel:
    """Finds the function of that name, or else the last public one. Raises `BenchError`."""
    if isinstance(source, str):
        source = abridge_text(source)
    document = Document(source.text)
    if document.is_too_large:
        raise BenchError("the file is too large to be read, even without its weights")
    functions = functions_in(document)
    if not functions:
        raise BenchError(_first_error(document) or "there is no `func.func` with a body to time")
    return kernel_of(_chosen(functions, function), document, source)
