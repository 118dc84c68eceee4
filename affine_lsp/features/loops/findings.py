"""Reports `strided-access` with its fix, and tells a hover which loops can be permuted."""

from collections.abc import Iterator
from dataclasses import replace

from affine_lsp.features.isolation import Survey, survey
from affine_lsp.features.loops.actions import step_action
from affine_lsp.features.loops.titles import name_of
from affine_lsp.features.results import QUICK_FIX, Action, Finding, Related
from affine_lsp.features.silencing import is_reported
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link, listed, plain, size_text, strong
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.strides import innermost_stride
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.probes import distances_in
from affine_lsp.transforms.search.locality import StridedAccess, strided_in
from affine_lsp.transforms.steps.attempts import attempt, region_of_loop, root_of
from affine_lsp.transforms.steps.interchange import INTERCHANGE
from affine_lsp.transforms.steps.nesting import perfect_band

STRIDED = "strided-access"


@memoized
def _strided(top: Op) -> Survey[StridedAccess]:
    return survey(
        "the search for strided accesses", (op for op in top.walk_unit() if op.regions), strided_in
    )


def _finding(loop: Op, found: StridedAccess) -> Finding:
    access, stride = found.access, innermost_stride(found.access)
    jump = size_text(abs(stride.bytes)) if stride and stride.bytes else "a row"
    better, root = code(found.better.variable.name), found.better.loop
    message = (
        f"each iteration of this innermost loop moves {phrases.reference(access)} by {jump}; "
        f"with {better} innermost it would stay within a row "
        f"({code(found.interchange.step)} at {line_link(root)})"
        f"{phrases.assuming(found.interchange.assumptions)}"
    )
    related = (Related(access.op.name_span, "this walks across rows"),)
    return Finding(
        STRIDED, loop.name_span, plain(message), related, saved_cycles=found.saved_cycles
    )


def strided_findings(top: Op) -> list[Finding]:
    """Returns a finding for each innermost loop of the nest that walks across rows."""
    if not top.regions:
        return []
    found = _strided(top)
    return [_finding(loop, strided) for loop, strided in found.facts] + found.skips()


def strided_fixes(loop: Op) -> Iterator[Action]:
    """Yields the interchange that mends the loop's `strided-access`, if it has one.

    The action is not preferred, so `fix` leaves the order of loops to `optimize`.
    """
    found = strided_in(loop) if is_reported(loop.scope.document, STRIDED, loop.name_span) else None
    if found and not (action := step_action(found.better.loop, found.interchange.step)).disabled:
        yield replace(
            action, kind=QUICK_FIX, code=STRIDED, span=loop.name_span, step=None, prompt=None
        )


def band_lines(loop: Op) -> Iterator[str]:
    """Yields a hover's line on the loops, from this one inwards, that can be put in any order."""
    if not has_trait(loop, Trait.AFFINE_LOOP) or not loop.body.arguments:
        return
    region = region_of_loop(loop)
    root = root_of(region)
    band = [level.loop for level in perfect_band(region.scop, root)] if root.is_affine else []
    if len(band) < 2:
        return
    with budget():
        distances = distances_in(region.scop, band)
        is_forward = [distances.satisfies((each.variable.expr, False)) for each in band]
    length = [*is_forward, False].index(False)
    names = [name_of(region, each) for each in band]
    reversal = INTERCHANGE(tuple(reversed(range(length))))
    if length > 1 and isinstance(attempt(loop, reversal).verdict, Proven):
        yield f"{strong('Band')}: {listed(names[:length], len(names))} can be permuted and tiled."
    elif length == 1:
        reason = f"a dependence may run backwards in {names[1]}"
        yield f"{strong('Band')}: {names[0]} and {names[1]} cannot be tiled as they are: {reason}."
