"""Remembers the code that excerpts have dealt with, so that a pass over the file can skip it."""

from dataclasses import dataclass, field

from affine_lsp.features.excerpts.excerpt import text_of
from affine_lsp.ir.ops import Op, Source
from affine_lsp.syntax.tree import Unit


@dataclass
class Finished:
    """It holds names and text, which outlast edits elsewhere. A nest that is edited drops out."""

    functions: set[str] = field(default_factory=set)  # Nothing at all is left to do in these.
    nests: set[str] = field(default_factory=set)  # These were seen without the code around them.

    def has_function_of(self, document: Source, unit: Unit) -> bool:
        if not self.functions or not unit.body.is_function:
            return False
        function = document.scope(unit.body).owner
        return function is not None and function.symbol in self.functions

    def has_nest(self, statement: Op) -> bool:
        return bool(self.nests) and text_of(statement) in self.nests

    def has(self, statement: Op) -> bool:
        is_in_function = self.has_function_of(statement.scope.document, statement.unit)
        return is_in_function or self.has_nest(statement)
