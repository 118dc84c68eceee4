"""Tells which functions `fix` keeps off: those with errors, and those that depend on them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from affine_lsp.ir.document import Document
from affine_lsp.ir.verifier.problems import problems_in
from affine_lsp.syntax.lexemes import find_symbols, symbol_name, without_comments
from affine_lsp.syntax.tree import Body, Unit

_Graph = Mapping[str, Iterable[str]]


@dataclass(frozen=True, slots=True)
class Quarantine:
    """It names what errors put out of reach in one section, by symbols, which outlast edits."""

    is_whole: bool = False
    symbols: frozenset[str] = frozenset()
    # Normalization edits callers and callees together, so it keeps off all that is connected.
    connected: frozenset[str] = frozenset()
    # These are for the user, with the lines of the text before any edit.
    notes: tuple[str, ...] = ()


def _definitions(section: Body) -> Iterator[Unit]:
    """Yields the functions, globals and other statements of a section and of its modules."""
    containers = (body for body in section.walk() if not body.is_function)
    return (u for body in containers for u in body.units if not u.inner or u.inner.is_function)


def _symbol_of(document: Document, definition: Unit) -> str:
    op = document.op(definition)
    return op.symbol if op and not op.results else ""


def symbol_at(document: Document, offset: int) -> str:
    """Returns the name of the function or the global whose text holds `offset`, or else ""."""
    body = document.tree.body_at(offset)
    definition = body.owner if body.is_function else document.tree.unit_at(offset)
    return _symbol_of(document, definition) if definition else ""


def _mentioned(document: Document, unit: Unit) -> set[str]:
    code = without_comments(document.text[unit.start : unit.end])
    return set(map(symbol_name, find_symbols(code)))


def _reached(start: Iterable[str], *graphs: _Graph) -> dict[str, str]:
    """Maps each symbol that the graphs lead to, to the one of `start` that it was reached from."""
    origins = {symbol: symbol for symbol in start}
    pending = list(origins)
    for symbol in pending:
        for other in (other for graph in graphs for other in graph.get(symbol, ())):
            if other not in origins:
                origins[other] = origins[symbol]
                pending.append(other)
    return origins


def _lines(document: Document, start: int, end: int) -> str:
    first, last = (document.lines.line_of(at) + 1 for at in (start, end - 1))
    return f"line {first}" if first == last else f"lines {first} to {last}"


def _whole(document: Document, section: Body) -> Quarantine:
    note = "left untouched because it has errors; `affine-lsp check` lists them"
    if len(document.tree.sections) > 1:
        lines = _lines(document, section.start, section.end)
        note = f"{lines} were left untouched because they have errors"
    return Quarantine(is_whole=True, notes=(note,))


def _note(document: Document, unit: Unit, symbol: str, cause: str) -> str:
    reason = "it has errors" if symbol == cause else f"it depends on `{cause}`, which has errors"
    lines = _lines(document, unit.start, unit.end)
    return f"`{symbol}` ({lines}) was left untouched because {reason}"


def _faulty_units(document: Document, section: Body) -> list[Unit]:
    return [
        unit
        for body in section.walk()
        for unit in body.units
        if any(problem.code != "analysis-skipped" for problem in problems_in(document, unit))
    ]


def _references(document: Document, named: Iterable[tuple[str, Unit]]) -> tuple[_Graph, _Graph]:
    """Returns the symbols that each one mentions, and those that mention it."""
    uses, users = dict[str, list[str]](), dict[str, list[str]]()
    for symbol, unit in named:
        for other in sorted(_mentioned(document, unit)):
            uses.setdefault(symbol, []).append(other)
            users.setdefault(other, []).append(symbol)
    return uses, users


def quarantine_of(document: Document, section: Body) -> Quarantine:
    if not (faulty := _faulty_units(document, section)):
        return Quarantine()
    broken = dict.fromkeys(symbol_at(document, unit.start) for unit in faulty)
    if "" in broken or any(u.inner and not u.inner.is_function for u in faulty):
        return _whole(document, section)  # Any function may use a broken alias.
    named = [(_symbol_of(document, unit), unit) for unit in _definitions(section)]
    uses, users = _references(document, named)
    held = _reached(broken, users)
    # A call that cannot be read may pass one buffer twice, which its callee would have to know.
    for unit in (unit for unit in faulty if not unit.inner):
        callees = _reached(sorted(_mentioned(document, unit)), uses)
        held = dict.fromkeys(callees, symbol_at(document, unit.start)) | held
    bodies = [(symbol, unit) for symbol, unit in named if unit.inner or symbol in broken]
    if all(symbol in broken for symbol, _ in bodies):
        return _whole(document, section)
    notes = (
        _note(document, unit, symbol, held[symbol]) for symbol, unit in bodies if symbol in held
    )
    connected = frozenset(_reached(broken, uses, users))
    return Quarantine(False, frozenset(held), connected, tuple(notes))


def quarantines_in(document: Document) -> dict[int, Quarantine]:
    """Returns one for each section that has errors, by the number of the section."""
    found = (quarantine_of(document, section) for section in document.tree.sections)
    return {number: quarantine for number, quarantine in enumerate(found) if quarantine.notes}


def is_held(
    document: Document,
    quarantines: Mapping[int, Quarantine],
    offset: int,
    edits_callers: bool = False,
) -> bool:
    """Tells whether an error keeps edits off that place."""
    for number, quarantine in quarantines.items():
        section = document.tree.sections[number]
        if section.start <= offset < section.end:
            held = quarantine.connected if edits_callers else quarantine.symbols
            return quarantine.is_whole or symbol_at(document, offset) in held
    return False
