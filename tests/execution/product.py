"""Every call that the execution tests make into affine_lsp."""

import logging
import random
import re
import traceback
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import affine_lsp
from affine_lsp.features.actions import actions_in
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import apply_splices
from tests.execution.edits import Edit
from tests.execution.probes import probes
from tests.execution.sequences import draw_step

KINDS = ("fix", "actions", "steps", "optimize")
# With these, even the generator's buffers are worth tiling. Half of the programs get them.
SMALL_MACHINE = {"vector-bytes": 16, "cache-l1": 1, "cache-l2": 2, "cache-l3": 4}
# The actions that optimize search only once they are chosen, and may then find nothing.
NOTHING_PAYS = "no legal step is expected to make this code faster"
PLACES_PER_ACTION = 3  # at which actions are listed, for each action of a sample
STEPS_PER_SEQUENCE = 4  # that are applied
TRIES_PER_SEQUENCE = 10
MAX_GROWTH = 150  # lines; a sequence ends once it has added more


class _RaiseFailures(logging.Handler):
    """A failure that the product's guard swallows is a fault here too."""

    def emit(self, record):
        raise RuntimeError(self.format(record))


@contextmanager
def _unguarded():
    handler, logger = _RaiseFailures(logging.ERROR), logging.getLogger("affine_lsp")
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


def _settings(*, allows_aliasing: bool) -> affine_lsp.Settings:
    return affine_lsp.Settings(assume_distinct_arguments=not allows_aliasing)


def fix(text: str, *, allows_aliasing: bool = False) -> str:
    return affine_lsp.fix(text, _settings(allows_aliasing=allows_aliasing))


def check(text: str) -> list:
    return affine_lsp.check(text, _settings(allows_aliasing=False))


def _applied(text: str, action) -> str:
    return apply_splices(text, action.splices())


@_unguarded()
def _attempt(title: str, rewrite: Callable[[], str], **traits) -> Edit:
    try:
        return Edit(title, rewrite(), **traits)
    except affine_lsp.StepRefused as refusal:
        if "the result would be invalid" in str(refusal):  # Only the last check stopped it.
            return Edit(title, None, str(refusal), **traits)
        return Edit(title, None, refusal=str(refusal), **traits)
    except Exception as error:  # EditRefused included: an action on offer has to work.
        if str(error) == NOTHING_PAYS:
            return Edit(title, None, refusal=NOTHING_PAYS, **traits)
        return Edit(title, None, traceback.format_exc(), **traits)


def fix_edits(text: str, *, allows_aliasing: bool = False) -> list[Edit]:
    edit = _attempt(
        "fix",
        partial(fix, text, allows_aliasing=allows_aliasing),
        allows_aliasing=allows_aliasing,
        is_default_run=not allows_aliasing,
    )
    return [] if edit.after == text else [edit]


def _offered(document: Document, places: list[tuple[int, int]]) -> Iterator[tuple[str, object]]:
    """Each enabled action once, under a title that has its line."""
    seen = set()
    for start, end in places:
        for action in actions_in(document, start, end):
            # An action on a whole function or module is the same wherever it is offered.
            place = None if re.search(r"\ball\b", action.title) else action.span or start
            is_edit = action.disabled is None and action.code != "non-normalizable-op"
            if is_edit and (action.title, place) not in seen:
                seen.add((action.title, place))
                yield f"{action.title} (line {document.lines.line_of(start) + 1})", action


def _spread_over_kinds(offers: list[tuple[str, object]], dice: random.Random) -> list:
    """In an order that has one of each kind before a second of any, so that rare kinds run too."""
    turns = Counter()

    def turn(offer: tuple[str, object]) -> int:
        kind = Edit(offer[0], None).kind
        turns[kind] += 1
        return turns[kind]

    return sorted(dice.sample(offers, len(offers)), key=turn)


@_unguarded()
def action_edits(text: str, *, allows_aliasing: bool = False, limit: int | None = None):
    """The results of enabled actions, preferred or not: all, or a sample that the text seeds."""
    dice, places = random.Random(text), probes(text)
    if limit:
        places = dice.sample(places, min(len(places), PLACES_PER_ACTION * limit))
    try:
        offers = list(_offered(Document(text, _settings(allows_aliasing=allows_aliasing)), places))
    except Exception:
        return [Edit("listing actions", None, traceback.format_exc(), allows_aliasing)]
    return [
        _attempt(title, partial(_applied, text, action), allows_aliasing=allows_aliasing)
        for title, action in _spread_over_kinds(offers, dice)[:limit]
    ]


def step_edit(text: str, line: int, step: str, *, allows_aliasing: bool = False) -> Edit:
    settings = _settings(allows_aliasing=allows_aliasing)
    return _attempt(
        f"{line} {step}",
        partial(affine_lsp.transform, text, line, step, settings),
        allows_aliasing=allows_aliasing,
        step=step.partition("=")[0],
        before=text,
    )


def sequence_edits(text: str, *, allows_aliasing: bool = False, variant: int = 0) -> list[Edit]:
    """Random steps, each on the result of the last that was applied, and titled with them all."""
    dice, edits, applied, current, line = random.Random(f"{variant}{text}"), [], [], text, None
    while len(edits) < TRIES_PER_SEQUENCE and (drawn := draw_step(current, dice, line)):
        edit = step_edit(current, *drawn, allows_aliasing=allows_aliasing)
        edits.append(replace(edit, title=", ".join([*applied, edit.title])))
        if edit.after is not None:
            applied, current, line = [*applied, edit.title], edit.after, drawn[0]
        if (
            len(applied) == STEPS_PER_SEQUENCE
            or current.count("\n") > text.count("\n") + MAX_GROWTH
        ):
            break
    return edits


def optimize_edits(text: str, *, allows_aliasing: bool = False) -> list[Edit]:
    """A second run that changes the text again is a fault."""
    settings = _settings(allows_aliasing=allows_aliasing)
    if random.Random(f"machine{text}").random() < 0.5:
        settings = settings.updated({"machine": SMALL_MACHINE})

    def run(title: str, before: str) -> Edit:
        rewrite = partial(affine_lsp.optimize, before, settings)
        return _attempt(title, rewrite, allows_aliasing=allows_aliasing, before=before)

    first = replace(run("optimize", text), step="optimize")
    if first.after == text:
        return [replace(first, after=None, refusal=NOTHING_PAYS)]
    if first.after is None or (second := run("optimize again", first.after)).after == first.after:
        return [first]
    return [first, replace(second, after=None, failure=second.failure or "it changes the text")]


def fix_edits_either_way(text: str) -> list[Edit]:
    return fix_edits(text) + fix_edits(text, allows_aliasing=True)


def sampled_edits(text: str, kinds: Collection[str], actions: int, sequences: int) -> list[Edit]:
    """The arguments of one program in three may alias; `fix` then runs both ways."""
    allows_aliasing = random.Random(text).random() < 1 / 3
    edits = []
    if "fix" in kinds:
        edits += fix_edits_either_way(text) if allows_aliasing else fix_edits(text)
    if "actions" in kinds:
        edits += action_edits(text, allows_aliasing=allows_aliasing, limit=actions or None)
    for variant in range(sequences if "steps" in kinds else 0):
        edits += sequence_edits(text, allows_aliasing=allows_aliasing, variant=variant)
    if "optimize" in kinds:
        edits += optimize_edits(text, allows_aliasing=allows_aliasing)
    return edits


def quick_fixes(text: str) -> Iterator[tuple[object, list[str]]]:
    """Each fixable diagnostic, with the text after each preferred quick fix for it."""
    document = Document(text, _settings(allows_aliasing=False))
    line_starts = [0, *(found.end() for found in re.finditer("\n", text))]
    for diagnostic in check(text):
        if diagnostic.fixable:
            cursor = line_starts[diagnostic.start.line - 1] + diagnostic.start.column - 1
            results = [
                _applied(text, action)
                for action in actions_in(document, cursor, cursor)
                if action.kind == "quickfix" and action.preferred and action.code == diagnostic.code
            ]
            yield diagnostic, results
