"""Writes MLIR the way people do: scoped names, aliases for maps, comments."""

import random
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from tests.execution.generator.spaces import Space, Subscripts


@dataclass(frozen=True)
class Buffer:
    name: str
    shape: tuple[int, ...]
    type: str
    # Buffers with a root in common may overlap.
    roots: frozenset[str]
    # Set when only these cells are written: reads must use the same space and subscripts.
    written: tuple[Space, Subscripts] | None = None
    writable: bool = True

    @property
    def is_plain(self) -> bool:
        return "," not in self.type and "?" not in self.type


@dataclass
class File:
    element: str
    numbered_share: float
    comment_share: float
    indent: str
    # Cosmetic choices have their own source, so that they use up none of a recipe.
    cosmetics: random.Random
    crowded_share: float = 0  # of ops that stand on the line of the one before
    aliases: dict[str, str] = field(default_factory=dict)
    declarations: dict[str, str] = field(default_factory=dict)
    serial: Iterator[int] = field(default_factory=lambda: count(1))

    def attribute(self, text: str, hint: str) -> str:
        """The attribute itself, or an alias for it."""
        if text not in self.aliases and self.cosmetics.random() < 0.7:
            self.aliases[text] = f"#{hint}{len(self.aliases) or ''}"
        return self.aliases.get(text, text)

    def affine(self, kind: str, expressions: Sequence[str]) -> str:
        """A map or set with its operands, from expressions over SSA names."""
        dims: dict[str, str] = {}
        symbols: dict[str, str] = {}

        def positional(found: re.Match[str]) -> str:
            if found[1]:
                return symbols.setdefault(found[1], f"s{len(symbols)}")
            return dims.setdefault(found[0], f"d{len(dims)}")

        def listed(round_items, square_items) -> str:
            square = f"[{', '.join(square_items)}]" if square_items else ""
            return f"({', '.join(round_items)}){square}"

        body = re.sub(r"symbol\((%\w+)\)|%\w+", positional, ", ".join(expressions))
        arrow = "->" if kind == "map" else ":"
        text = f"affine_{kind}<{listed(dims.values(), symbols.values())} {arrow} ({body})>"
        return self.attribute(text, kind) + listed(dims, symbols)


class Function:
    """A function's body, with the names, readable buffers and scalars now in scope."""

    def __init__(self, file: File, parameters: Sequence[str], buffers: Sequence[Buffer]):
        self.file = file
        self.element = file.element
        self.lines: list[str] = []
        self.buffers = list(buffers)
        self.scalars: list[str] = []
        self.to_free: list[Buffer] = []
        self.depth = 1
        self._names = set(parameters)
        self.factor = self.constant(3 if self.element == "i32" else 0.5, self.element, "k")

    def fresh(self, hint: str, *, may_number: bool = True) -> str:
        if may_number and self.file.cosmetics.random() < self.file.numbered_share:
            candidates = (f"%{number}" for number in count())
        else:
            candidates = (f"%{hint}_{number}" if number else f"%{hint}" for number in count())
        name = next(name for name in candidates if name not in self._names)
        self._names.add(name)
        return name

    def line(self, text: str) -> None:
        margin = self.file.indent * self.depth
        roll = self.file.cosmetics.random()
        if roll > 1 - self.file.crowded_share:
            self.continue_line(text)
            return
        if roll < self.file.comment_share / 2:
            self.lines.append(f"{margin}// note {next(self.file.serial)}.")
        elif roll < self.file.comment_share:
            text += f"  // note {next(self.file.serial)}."
        self.lines.append(margin + text)

    def continue_line(self, text: str) -> None:
        """Puts an op on the line of the last one, unless a comment ends that."""
        if self.lines and self.lines[-1] and "//" not in self.lines[-1]:
            self.lines[-1] += f"  {text}"
        else:
            self.lines.append(self.file.indent * self.depth + text)

    def value(self, hint: str, op: str) -> str:
        name = self.fresh(hint)
        self.line(f"{name} = {op}")
        return name

    def constant(self, number: float, type_: str, hint: str = "") -> str:
        return self.value(hint or f"c{number}", f"arith.constant {number} : {type_}")

    def free(self, buffer: Buffer) -> None:
        self.line(f"memref.dealloc {buffer.name} : {buffer.type}")
        self.buffers = [other for other in self.buffers if not other.roots & buffer.roots]

    def free_pending(self) -> None:
        while self.to_free:
            self.free(self.to_free.pop())

    @contextmanager
    def scope(self) -> Iterator[None]:
        outer = self._names, self.buffers, self.scalars, self.to_free
        self._names, self.buffers, self.scalars = (held.copy() for held in outer[:3])
        self.to_free = []
        yield
        self._names, self.buffers, self.scalars, self.to_free = outer

    @contextmanager
    def region(self, header: str) -> Iterator[None]:
        """The header "else" continues the region that has just closed."""
        if header == "else":
            self.lines[-1] += " else {"
        else:
            self.line(header + " {")
        self.depth += 1
        with self.scope():
            yield
            self.free_pending()
        self.depth -= 1
        self.lines.append(self.file.indent * self.depth + "}")

    def text(self, header: str) -> str:
        return "\n".join([f"func.func {header} {{", *self.lines, "}"])
