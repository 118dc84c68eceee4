"""A loop's parallelism in words, and the action that makes it explicit."""

from functools import partial

from affine_lsp.editing import loops
from affine_lsp.editing.checking import checked
from affine_lsp.editing.era import era_of
from affine_lsp.editing.whitespace import comments_in, insertion_before
from affine_lsp.features.results import REFACTORING, Action
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link, plain
from affine_lsp.ir.affine import spelling_of
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.assumptions import Assumptions, assumptions_between
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.parallelism import Nature, Parallelism, parallelism_of
from affine_lsp.syntax.spans import Span, Splice


def label_of(parallelism: Parallelism) -> str | None:
    """For an inlay hint."""
    nature, dependence = parallelism.nature, parallelism.dependence
    if nature in (Nature.PARALLEL, Nature.REDUCTION):
        return nature.name.lower()
    if value := parallelism.carried_value:
        return plain(f"carries {code(value.name)}")
    if dependence is None:
        return None
    if nature is Nature.UNKNOWN:
        named = next((a for a in (dependence.sink, dependence.source) if a.memref), None)
        return plain(f"may carry {code(named.name) if named else 'side effects'}")
    with budget():
        return plain(
            f"carries {code(dependence.sink.name)}, distance {phrases.carried_distance(dependence)}"
        )


def cause_of(parallelism: Parallelism) -> str:
    """Why the iterations are not independent; or that they are."""
    dependence, value = parallelism.dependence, parallelism.carried_value
    if parallelism.nature is Nature.PARALLEL:
        return "no iteration touches a cell that another writes"
    if value and parallelism.nature is Nature.REDUCTION:
        return f"the iterations only accumulate into {code(value.name)}"
    if value:
        return f"each iteration hands {code(value.name)} to the next"
    if dependence is None:
        return parallelism.limit or ""
    source, sink = dependence.source, dependence.sink
    if parallelism.nature is Nature.REDUCTION:
        store = source if source.writes else sink
        cell = phrases.reference(store)
        return f"the iterations only accumulate into {cell} ({line_link(store.op)})"
    with budget():
        evidence = phrases.evidence(dependence)
    if dependence.doubt:
        return evidence
    lines = " and ".join(dict.fromkeys(line_link(access.op) for access in (sink, source)))
    return f"{evidence} ({phrases.KINDS[dependence.kind]}, {lines})"


def assumption_of(loop: Op) -> Assumptions:
    return assumptions_between(accesses_in(loop), accesses_in(loop))


def _conversion(loop: Op) -> list[Splice]:
    document, body = loop.scope.document, loops.body_span(loop)
    header = Span(loop.start, body.start)
    splices = [Splice(*header, loops.parallel_header(loops.dims_of(loop), spelling_of))]
    if loop.is_generic:
        splices.append(Splice(body.end, loop.end, loops.footer(loop, loops.attributes_of(loop))))
    if comments := comments_in(document.text, header):
        splices.insert(0, insertion_before(document.text, loop.span, comments))
    return checked(document, splices)


def _why_unwritable(loop: Op) -> str | None:
    if era_of(loop).is_before_2020:
        return "this file is spelled for an MLIR that has no affine.parallel"
    if not loops.can_be_parallel_bounds(loops.dims_of(loop)):
        return "MLIR cannot parse a bound that names one op's results twice with #; name each"
    return None


def parallel_action(loop: Op) -> Action:
    """For an `affine.for`."""
    title, parallelism = "Convert to affine.parallel", parallelism_of(loop)
    if parallelism.nature is Nature.PARALLEL:
        if obstacle := _why_unwritable(loop):
            return Action(title, REFACTORING, disabled=obstacle)
        title = plain(title + phrases.assuming(assumption_of(loop)))
        return Action(title, REFACTORING, partial(_conversion, loop))
    reason = cause_of(parallelism)
    if parallelism.nature is Nature.UNKNOWN:
        reason = f"it could not be proven parallel: {reason}"
    elif parallelism.nature is Nature.REDUCTION:
        if dependence := parallelism.dependence:
            reason += f": {phrases.example(dependence)}"
        reason = f"it is a reduction, whose order would change; {reason}"
    return Action(title, REFACTORING, disabled=plain(reason))
