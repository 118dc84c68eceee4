"""Finds the ops that have regions, found without giving a meaning to any op."""

from typing import NamedTuple

from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.statements import Statement, region_interior, scan_statements
from affine_lsp.syntax.tree import MAX_NESTING, Unit, unit_braces


class RegionOp(NamedTuple):
    """Places count from the start of the unit, so they outlast an edit above it."""

    name: str
    span: Span
    name_span: Span
    regions: tuple[Span, ...]
    children: tuple["RegionOp", ...]


def skeleton_of(document: Document, unit: Unit) -> tuple[RegionOp, ...]:
    """A function or a module has none, since what it holds is in units of its own."""
    if unit.inner or document.text.find("{", unit.start, unit.end) < 0:
        return ()
    return document.memo.get(_read_skeleton, unit, unit)


def _read_skeleton(unit: Unit) -> tuple[RegionOp, ...]:
    text, span = unit.body.tree.text, Span(unit.start, unit.end)
    braces = unit_braces(unit)

    def region_ops(within: Span, depth: int) -> tuple[RegionOp, ...]:
        if depth > MAX_NESTING or text.find("{", *within) < 0:
            return ()
        return tuple(
            region_op(s, depth) for s in scan_statements(text, *within, braces) if s.regions
        )

    def region_op(statement: Statement, depth: int) -> RegionOp:
        name_start = statement.name_start - unit.start
        return RegionOp(
            statement.name,
            Span(statement.start - unit.start, statement.end - unit.start),
            Span(name_start, name_start + len(statement.spelling)),
            tuple(region.shifted(-unit.start) for region in statement.regions),
            tuple(
                child
                for region in statement.regions
                for child in region_ops(region_interior(region, braces), depth + 1)
            ),
        )

    return region_ops(span, 0)


def statements_around(unit: Unit, offset: int) -> list[Statement]:
    """Returns the statements of the unit that hold `offset`, outermost first."""
    text, within = unit.body.tree.text, Span(unit.start, unit.end)
    braces = unit_braces(unit)
    chain: list[Statement] = []
    while len(chain) <= MAX_NESTING:
        candidates = scan_statements(text, *within, braces)
        statement = next((s for s in candidates if s.end >= offset), None)
        if statement is None or statement.start > offset:
            break
        chain.append(statement)
        region = next((r for r in statement.regions if r.start < offset < r.end), None)
        if region is None:
            break
        within = region_interior(region, braces)
    return chain
