"""Follows each function through the output of `-mlir-print-ir-after-all`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from affine_lsp.equivalence.model.interface import Version
from affine_lsp.equivalence.model.spelling import Definitions
from affine_lsp.features.results import Finding, Related
from affine_lsp.features.silencing import is_reported
from affine_lsp.features.verification.functions import Symbol, symbols_in, verify_function
from affine_lsp.features.verification.verdicts import CannotVerify, Verdict
from affine_lsp.ir.document import Document
from affine_lsp.ir.op_table import is_function_like
from affine_lsp.ir.ops import Declaration, Op
from affine_lsp.ir.symbols import resolve_symbol
from affine_lsp.syntax.dumps import DumpHeader, dump_header
from affine_lsp.syntax.tree import Body

CODE = "pass-changed-result"
_MARK = "// -----// IR Dump "


@dataclass(frozen=True)
class PassVerdict:
    header: DumpHeader
    verdict: Verdict
    is_first_difference: bool  # of its function


def is_dump(text: str) -> bool:
    return _MARK in text


def _printed(document: Document, section: Body) -> tuple[list[Symbol], bool]:
    """What the pass printed, and whether that is a whole module.

    The program's final output, or its errors, may follow in the same section.
    """
    first = next(filter(None, map(document.op, section.units)), None)
    if first is None:
        return [], False
    symbols = [each for each in symbols_in(document, section) if first.contains(each.op)]
    return symbols, first.name == "builtin.module" and not first.symbol


def _name(header: DumpHeader) -> str:
    return header.argument or header.pass_name


def _is_private(function: Op) -> bool:
    return isinstance(function.data, Declaration) and function.data.is_private


def _definitions(latest: dict[str, Op]) -> Definitions:
    """A function that is printed alone names symbols whose definitions are in earlier sections."""

    def resolve(name: str, user: Op) -> Op | None:
        return latest.get(name[1:]) or resolve_symbol(name, user)

    return Definitions(resolve)


def _step(old: dict[str, Op], printed: list[Symbol], is_whole: bool) -> Iterator[Verdict]:
    new = {each.name: each.op for each in printed}
    # What only the new section defines is taken to have been so before, too.
    known = {name: op for name, op in new.items() if name not in old} | old
    before, after = _definitions(known), _definitions(old | new)
    for name, function in old.items():
        if not is_function_like(function) or not any(function.blocks()):
            continue
        if name in new:
            yield verify_function(name, Version(function, before), Version(new[name], after))
        elif is_whole and not _is_private(function) and function.parent:
            has_moved = any(other.rpartition("::")[2] == name.rpartition("::")[2] for other in new)
            if not has_moved:
                yield Verdict(name, "different", "the pass has removed it", function.name_span)


def pass_verdicts(document: Document) -> Iterator[PassVerdict]:
    """One for each function and each pass for which the dump shows it before and after."""
    latest: dict[str, Op] = {}
    changed = set[str]()
    for section in document.tree.sections:
        header = dump_header(section)
        printed, is_whole = _printed(document, section)
        if header and header.when == "After":
            for verdict in _step(latest, printed, is_whole):
                is_first = verdict.verdict == "different" and verdict.function not in changed
                changed |= {verdict.function} if is_first else set()
                named = replace(verdict, pass_name=_name(header))
                yield PassVerdict(header, named, is_first)
        latest = ({} if is_whole else latest) | {each.name: each.op for each in printed}


def dump_verdicts(document: Document) -> Iterator[Verdict]:
    """Raises `CannotVerify` unless the text shows some function before and after a pass."""
    if not is_dump(document.text):
        raise CannotVerify(
            "this is not the output of -mlir-print-ir-after-all; to compare two files, give both"
        )
    step = None
    for step in pass_verdicts(document):
        yield step.verdict
    if step is None:
        raise CannotVerify(
            "the dump shows no function both before and after a pass: "
            "use -mlir-print-ir-before-all and -mlir-print-ir-after-all"
        )


def unchecked_pass(document: Document) -> str | None:
    """The first pass, if the dump starts with its output."""
    for section in document.tree.sections:
        if any(each.has_body for each in _printed(document, section)[0]):
            header = dump_header(section)
            return _name(header) if header and header.when == "After" else None
    return None


def _finding(step: PassVerdict) -> Finding:
    verdict = step.verdict
    places = ((verdict.before, "before the pass"), (verdict.after, "after the pass"))
    return Finding(
        CODE,
        step.header.span,
        f"`{verdict.pass_name}` changes what `@{verdict.function}` computes: {verdict.message}",
        tuple(Related(span, message) for span, message in places if span),
    )


def dump_steps(document: Document) -> Iterator[list[Finding]]:
    """The findings of a dump. It yields after each comparison, so other work can go between."""
    if document.settings.reports(CODE) and is_dump(document.text):
        for step in pass_verdicts(document):
            is_shown = step.is_first_difference and is_reported(document, CODE, step.header.span)
            yield [_finding(step).under(document.settings)] if is_shown else []
