"""Counts what `fix` left undone because arguments may overlap.

It looks at the result once more, with the assumption that findings make. It reads only the nests
that touch an undeclared argument, and makes no edit, so it costs less than `fix` itself.
"""

from collections.abc import Collection, Iterator

from affine_lsp.features.errors import file_errors
from affine_lsp.features.forwarding.findings import forwarding_findings
from affine_lsp.features.fusion.findings import fusion_findings
from affine_lsp.features.isolation import isolated
from affine_lsp.features.overlap.undeclared import functions_in
from affine_lsp.features.quarantine import is_held, quarantines_in
from affine_lsp.features.results import Undeclared
from affine_lsp.features.silencing import is_reported
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.buffers import Buffer, Origin, roots_of
from affine_lsp.ir.memory.declarations import undeclared_rivals
from affine_lsp.ir.memory.escapes import summary_of
from affine_lsp.ir.memory.injectivity import depends_on_caller
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems

_SEARCHES = {"forward": forwarding_findings, "fuse": fusion_findings}


def _doubtful_buffers(function: Op) -> set[Buffer]:
    """Returns the written arguments and globals that may overlap something, and those rivals."""
    doubtful = set[Buffer]()
    for target in summary_of(function).writes:
        if isinstance(target, int):
            target = Buffer(function.body.arguments[target], Origin.ARGUMENT)
        rivals = undeclared_rivals(target, function)
        if rivals or (target.type and depends_on_caller(target.type)):
            doubtful.update((target, *rivals))
    return doubtful


def doubtful_statements(edited: Document) -> Iterator[Op]:
    """Yields the statements of functions that touch such a buffer, and that have no error."""
    if edited.settings.assume_distinct_arguments is not None or file_errors(edited):
        return
    quarantines = quarantines_in(edited)
    for function in functions_in(edited):
        if is_held(edited, quarantines, function.start):
            continue
        doubtful = _doubtful_buffers(function)
        for op in (op for block in function.blocks() for op in block.ops) if doubtful else ():
            roots = (root for access in accesses_in(op) for root in roots_of(access.buffer))
            if not doubtful.isdisjoint(roots) and not has_problems(op):
                yield op


def withheld_findings(
    assuming: Document, statements: list[Op], kinds: Collection[str]
) -> Iterator[tuple[int, Undeclared]]:
    """Yields the place of each finding whose fix rests on an undeclared assumption."""
    units = dict.fromkeys(assuming.tree.unit_at(op.start) for op in statements)
    parts = (part for unit in filter(None, units) for part in unit.with_parts())
    for top in filter(None, map(assuming.op, parts)):
        for search in (search for kind, search in _SEARCHES.items() if kind in kinds):
            for finding in isolated("counting the withheld fixes", top, search):
                if finding.withheld and is_reported(assuming, finding.code, finding.span):
                    yield finding.span.start, finding.withheld


def withheld_fixes(edited: Document, kinds: Collection[str]) -> list[Undeclared]:
    """Returns what each withheld fix waits for. `edited` is the document that `fix` has edited."""
    statements = list(doubtful_statements(edited))
    if not statements:
        return []
    assuming = Document(edited.text, edited.settings.for_findings())
    return [undeclared for _, undeclared in withheld_findings(assuming, statements, kinds)]
