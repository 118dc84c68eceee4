"""Writes MLIR the way people do: scoped names, aliases for maps, comments."""

import random
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from tests.execution import annotations
from tests.execution.generator.spaces import Space, Subscripts

# The ops that may get an attribute and a location: before their types, or after their regions.
_ANNOTATED_OP = re.compile(
    r"(?:%\S+ = )?(?:(?:affine|memref)\.(?:load|store)|memref\.alloca?|arith\.(?:add|mul)[if]"
    r"|func\.call)\b[^{<]*? (?=: )"
)
_ANNOTATED_REGION = re.compile(r"(?:%\S+ = )?(?:affine|scf)\.(?:for|parallel|if) ")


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
    annotated_share: float = 0  # of ops that have an attribute and a location
    aliases: dict[str, str] = field(default_factory=dict)
    declarations: dict[str, str] = field(default_factory=dict)
    serial: Iterator[int] = field(default_factory=lambda: count(1))

    def attribute(self, text: str, hint: str) -> str:
        """The attribute itself, or an alias for it."""
        if text not in self.aliases and self.cosmetics.random() < 0.7:
            self.aliases[text] = f"#{hint}{len(self.aliases) or ''}"
        return self.aliases.get(text, text)

    def annotation(self) -> tuple[str, str] | None:
        """An attribute and a location for the next op, if it is to have them."""
        if not self.annotated_share or self.cosmetics.random() >= self.annotated_share:
            return None
        serial = next(self.serial)
        return annotations.attribute(serial), annotations.location(serial)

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
        # Where set, accesses and branches are not affine, nor are loops from this depth on.
        self.scf_depth: int | None = None
        # Ops that are to open the next region.
        self.prologue: list[str] = []
        self._names = set(parameters)
        self._names_ever = set(parameters)
        self._defined_at: dict[str, int] = {}  # the depth of each name that `value` gave
        self._may_reuse_names = True
        self._dialects: list[str] = []  # of the ops whose regions are open
        self._last_region = "", ""  # the dialect and the closing brace of the last one
        self.factor = self.constant(3 if self.element == "i32" else 0.5, self.element, "k")

    def fresh(self, hint: str, *, may_number: bool = True) -> str:
        if may_number and self.file.cosmetics.random() < self.file.numbered_share:
            candidates = (f"%{number}" for number in count())
        else:
            candidates = (f"%{hint}_{number}" if number else f"%{hint}" for number in count())
        taken = self._names if self._may_reuse_names or self.depth > 1 else self._names_ever
        name = next(name for name in candidates if name not in taken)
        self._names.add(name)
        self._names_ever.add(name)
        self._defined_at.pop(name, None)
        return name

    def line(self, text: str) -> None:
        margin = self.file.indent * self.depth
        if (head := _ANNOTATED_OP.match(text)) and (annotation := self.file.annotation()):
            text = f"{head[0]}{annotation[0]} {text[head.end() :]} {annotation[1]}"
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
        self._defined_at[name] = self.depth
        self.line(f"{name} = {op}")
        return name

    def yield_(self, values: str, types: str) -> None:
        self.line(f"{self._dialects[-1]}.yield {values} : {types}")

    def label(self, text: str) -> None:
        """Starts a block."""
        self.lines.append(self.file.indent * (self.depth - 1) + text)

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
        depth = self.depth
        outer = self._names, self.buffers, self.scalars, self.to_free
        self._names, self.buffers, self.scalars = (held.copy() for held in outer[:3])
        self.to_free = []
        yield
        # Ops that were written outside any region, such as a loop's bounds, keep their names.
        outer[0].update(name for name in self._names if self._defined_at.get(name) == depth)
        self._names, self.buffers, self.scalars, self.to_free = outer

    @contextmanager
    def blocks(self) -> Iterator[None]:
        """Inside, the function's own values get names that no op has had, not even a nested one.

        The blocks can then stand in any order.
        """
        outer, self._may_reuse_names = self._may_reuse_names, False
        yield
        self._may_reuse_names = outer

    @contextmanager
    def arm(self) -> Iterator[None]:
        """Blocks that dominate nothing after them. Their names stay taken."""
        outer = self.buffers, self.scalars, self.to_free
        self.buffers, self.scalars, self.to_free = self.buffers.copy(), self.scalars.copy(), []
        yield
        self.free_pending()
        self.buffers, self.scalars, self.to_free = outer

    def release(self, names: set[str]) -> None:
        """Lets nested ops reuse the names, which have to be defined further down in the text."""
        self._names -= names

    def reserve(self, names: set[str]) -> None:
        self._names |= names

    @contextmanager
    def region(self, header: str) -> Iterator[None]:
        """The header "else" continues the region that has just closed."""
        margin = self.file.indent * self.depth
        if header == "else":
            dialect, brace = self._last_region
            self.lines[-1] = margin + "} else {"
        else:
            self.line(header + " {")
            annotation = _ANNOTATED_REGION.match(header) and self.file.annotation()
            dialect = "affine" if re.match(r"(%\S+ = )?affine\.", header) else "scf"
            brace = " ".join(["}", *(annotation or ())])
        self._dialects.append(dialect)
        with self.scope():
            self.depth += 1
            while self.prologue:
                self.line(self.prologue.pop(0))
            yield
            self.free_pending()
            self.depth -= 1
        self._last_region = self._dialects.pop(), brace
        self.lines.append(margin + brace)

    def text(self, header: str) -> str:
        return "\n".join([f"func.func {header} {{", *self.lines, "}"])
