"""Says what kept `optimize` from trying some code. "Nothing pays" is said only of the rest."""

import re
from dataclasses import dataclass, field

from affine_lsp.features.errors import file_errors
from affine_lsp.features.loops.findings import STRIDED
from affine_lsp.features.loops.nests import statements_in
from affine_lsp.features.optimizing.raising import is_left_in_scf
from affine_lsp.features.quarantine import is_held, quarantines_in
from affine_lsp.features.silencing import is_ignored
from affine_lsp.features.wording.linalg import LOWER_LINALG, is_linalg_op
from affine_lsp.features.wording.prose import code, line_link, plain
from affine_lsp.features.wording.raising import obstacle_text
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.domains import body_domain, is_affine_loop
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.ir.reading.reader import counted
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.raising.planning import (
    SCF_LOOPS,
    Raising,
    nest_to_raise,
    outermost_scf_loops,
    plan_raising,
)
from affine_lsp.transforms.steps.attempts import MAX_NODES, is_time_loop

_LINE = re.compile(r"\bline \d+")
_OTHER_LOOPS = ("scf.while", "scf.forall")


@dataclass
class _Survey:
    tried: int = 0
    has_errors: bool = False
    linalg: list[Op] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)  # Each says why one loop was not tried.


def _is_kept_by_comment(loop: Op) -> bool:
    inside = (op for op in loop.walk() if op.regions)
    return any(is_ignored(loop.scope.document, STRIDED, op.name_span) for op in inside)


def _is_loop(op: Op) -> bool:
    return is_affine_loop(op) or op.name in (*SCF_LOOPS, *_OTHER_LOOPS)


def _about(loop: Op, predicate: str) -> str:
    return f"the {code(loop.name)} at {line_link(loop)} {predicate}"


def _loop_obstacle(loop: Op, raising: Raising) -> str | None:
    """Says why no step can take this one loop apart, if none can."""
    if loop.name in _OTHER_LOOPS:
        return _about(loop, "is a kind of loop that no step changes")
    if loop.name in SCF_LOOPS:
        reason = raising.obstacles.get(loop)
        return reason and obstacle_text(loop, reason)
    if body_domain(loop).opaque_control is loop:
        return _about(loop, "has a bound that is not affine")
    if has_trait(loop, Trait.CONCURRENT) and loop.result_types:
        return _about(loop, "is a parallel reduction, whose header cannot change")
    if not is_time_loop(loop) and len(loop.walk()) > MAX_NODES:
        return _about(loop, "is too large for any step")
    return None


def _obstacle(nest: Op) -> str | None:
    """Says why a nest, or a part of it, was not tried."""
    if _is_kept_by_comment(nest) or is_left_in_scf(nest):
        return _about(nest, "has a comment that says to ignore it")
    raising = plan_raising([nest_to_raise(nest)] if outermost_scf_loops(nest) else [])
    obstacles = (_loop_obstacle(op, raising) for op in nest.walk() if _is_loop(op))
    return next(filter(None, obstacles), None)


def _visit(op: Op, survey: _Survey) -> None:
    if is_linalg_op(op):
        survey.linalg.append(op)
    elif _is_loop(op):
        obstacle = _obstacle(op)
        survey.obstacles += filter(None, [obstacle])
        survey.tried += obstacle is None
        survey.linalg += filter(is_linalg_op, op.walk())
    else:
        for inner in (inner for block in op.blocks() for inner in block.ops):
            _visit(inner, survey)


def _survey(document: Document, within: Span | None) -> _Survey:
    survey, quarantines = _Survey(), quarantines_in(document)
    for top in statements_in(document, within or Span(0, len(document.text))):
        if has_problems(top) or (not within and is_held(document, quarantines, top.start)):
            survey.has_errors = True
        else:
            _visit(top, survey)
    return survey


def _sentences(survey: _Survey) -> list[str]:
    found = []
    if survey.linalg:
        first, count = survey.linalg[0], len(survey.linalg)
        subject = f"the {code(first.name)} at {line_link(first)}"
        others = f" and {counted(count - 1, 'more linalg op')} are not loops" if count > 1 else ""
        found.append(f"{subject}{others or ' is not a loop'} yet; {LOWER_LINALG}")
    if survey.obstacles:
        more = len(survey.obstacles) - 1
        others = f"; {counted(more, 'more nest')} could not be tried either" if more else ""
        found.append(survey.obstacles[0] + others)
    return list(map(plain, found))


def untried_code(document: Document, is_edited: bool) -> list[str]:
    """Returns a sentence for each kind of loop in the file that `optimize` could not try.

    Errors are left out, since `optimize` has notes on those.
    """
    sentences = [] if file_errors(document) else _sentences(_survey(document, None))
    return [_LINE.sub(r"\g<0> of the result", each) if is_edited else each for each in sentences]


def why_nothing_changed(document: Document, within: Span | None, nothing_pays: str) -> str:
    """Explains a run without a step. `nothing_pays` is said of the code that was tried."""
    for error in file_errors(document):
        return error.message
    survey = _survey(document, within)
    sentences = _sentences(survey)
    if survey.has_errors:
        sentences.insert(0, "some code has errors or cannot be read; `affine-lsp check` says where")
    if survey.tried:
        sentences.append(f"elsewhere, {nothing_pays}" if sentences else nothing_pays)
    return "; ".join(sentences) or "there is no loop of the affine or scf dialect to optimize"
