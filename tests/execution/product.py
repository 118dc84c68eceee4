"""Every call that the execution tests make into affine_lsp."""

import logging
import random
import re
import traceback
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import lru_cache, partial
from unittest.mock import patch

import affine_lsp
from affine_lsp.editing.checking import EditRefused
from affine_lsp.equivalence.proof import attempt as proving
from affine_lsp.features.actions import actions_in
from affine_lsp.features.excerpts import choosing, cutting
from affine_lsp.features.loops.locating import path_of
from affine_lsp.features.optimizing import threads
from affine_lsp.features.optimizing.account import recipe_lines
from affine_lsp.features.optimizing.rounds import optimize_document
from affine_lsp.features.places import loop_on_line
from affine_lsp.features.transforming.recipes import RecipeError, apply_recipe, parse_recipe
from affine_lsp.features.verification.pairs import verdicts_between
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import apply_splices
from affine_lsp.transforms.cost import traffic
from affine_lsp.transforms.search import sharing
from affine_lsp.transforms.steps.catalogue import parse_step
from affine_lsp.transforms.steps.record import Step
from tests.execution.edits import Edit
from tests.execution.probes import probes
from tests.execution.sequences import draw_step, scf_loop_lines

KINDS = ("fix", "excerpts", "actions", "steps", "optimize")
# With these, even the generator's buffers are worth tiling. Half of the programs get them.
SMALL_MACHINE = {"vector-bytes": 16, "cache-l1": 1, "cache-l2": 2, "cache-l3": 4}
# Its last cache is made dear to miss, so that even the generator's stencils are tiled in time.
# Costs are kept for each machine, so it has to differ from the others in a setting.
SLOW_MEMORY = SMALL_MACHINE | {"cache-l3": 5}
SLOW_MISS_CYCLES = (1.5, 2.0, 100.0)
MACHINES = ({}, {}, SMALL_MACHINE, SLOW_MEMORY)
THREADS = (1, 1, 2)
# The actions that optimize search only once they are chosen, and may then find nothing.
NOTHING_PAYS = "nothing pays"
PLACES_PER_ACTION = 3  # at which actions are listed, for each action of a sample
STEPS_PER_SEQUENCE = 4  # that are applied
TRIES_PER_SEQUENCE = 10
MAX_GROWTH = 150  # lines; a sequence ends once it has added more
# The values of `assume-distinct-arguments`, of which each program draws one. None is unset.
MODES = (True, True, None, None, False)
WHOLE_PROOFS = 0.1  # the share of edits for which `verify` gets its usual budget
SHORT_PROOF = (100_000, 2_000)  # isl's operations: a base, and what each read adds
_WORST_FIRST = ("different", "unknown", "equivalent")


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


def _settings(distinct: bool | None) -> affine_lsp.Settings:
    return affine_lsp.Settings(assume_distinct_arguments=distinct)


def fix(text: str, *, distinct: bool | None = True) -> str:
    return affine_lsp.fix(text, _settings(distinct))


def check(text: str) -> list:
    return affine_lsp.check(text, _settings(True))


def _applied(text: str, action) -> str:
    return apply_splices(text, action.splices())


@lru_cache(maxsize=4)
def _document(text: str, distinct: bool | None) -> Document:
    """A program is compared with many edits, and is read only once for them all."""
    return Document(text, _settings(distinct))


def _proof_budget(after: str) -> AbstractContextManager:
    """Cuts most long proofs short, since they would take two thirds of a run.

    The edit is known to be right, so the only false verdict is "different". That comes from the
    runs which `verify` makes once its proof has failed, and so a shorter proof leads to more.
    """
    if random.Random(after).random() < WHOLE_PROOFS:
        return nullcontext()
    return patch.multiple(proving, _PROOF=SHORT_PROOF, _RETRY=SHORT_PROOF, _MAX_EXHAUSTED=1)


@_unguarded()
def verdict_on(before: str, after: str, distinct: bool | None) -> tuple[str, str]:
    """The worst verdict of `verify` on any function, with its message. A crash is "failed"."""
    try:
        with _proof_budget(after):
            documents = _document(before, distinct), _document(after, distinct)
            verdicts = list(verdicts_between(*documents))
    except Exception:
        return "failed", traceback.format_exc()
    worst = min(verdicts, key=lambda each: _WORST_FIRST.index(each.verdict))
    return worst.verdict, f"@{worst.function}: {worst.message}"


def _with_honest_marks(edit: Edit) -> Edit:
    """A new mark excuses an edit from some inputs, so only a title that names it may add one."""
    adds_marks = edit.after.count("llvm.noalias") > edit.before.count("llvm.noalias")
    if adds_marks and "noalias" not in edit.title:
        return replace(edit, after=None, failure="it marks an argument noalias without saying so")
    return edit


@_unguarded()
def _attempt(title: str, rewrite: Callable[[], str], **traits) -> Edit:
    try:
        return _with_honest_marks(Edit(title, rewrite(), **traits))
    except affine_lsp.StepRefused as refusal:
        if "the result would be invalid" in str(refusal):  # Only the last check stopped it.
            return Edit(title, None, str(refusal), **traits)
        return Edit(title, None, refusal=str(refusal), **traits)
    except Exception as error:  # EditRefused included: an action on offer has to work.
        if isinstance(error, EditRefused) and title.startswith("Optimize"):
            return Edit(title, None, refusal=NOTHING_PAYS, **traits)
        return Edit(title, None, traceback.format_exc(), **traits)


def fix_edits(text: str, *, distinct: bool | None = True) -> list[Edit]:
    edit = _attempt(
        "fix",
        partial(fix, text, distinct=distinct),
        distinct=distinct,
        is_default_run=True,
        before=text,
    )
    return [] if edit.after == text else [edit]


@contextmanager
def short_stretches(nests: int):
    """Cuts even a small function into stretches, of at most that many nests."""
    with (
        patch.object(choosing, "MIN_LENGTH", 0),
        patch.multiple(cutting, MIN_NESTS=1, MAX_NESTS=nests),
    ):
        yield


def excerpt_edits(text: str, *, distinct: bool | None = True) -> list[Edit]:
    """The edits of `fix` and `optimize` when they treat a program as they do a large model."""
    with short_stretches(random.Random(f"stretches{text}").choice((1, 2, 2, 3))):
        edits = fix_edits(text, distinct=distinct) + optimize_edits(text, distinct=distinct)
    return [replace(each, title=f"{each.title} in excerpts") for each in edits]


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
def action_edits(text: str, *, distinct: bool | None = True, limit: int | None = None):
    """The results of enabled actions, preferred or not: all, or a sample that the text seeds."""
    dice, places = random.Random(text), probes(text)
    if limit:
        places = dice.sample(places, min(len(places), PLACES_PER_ACTION * limit))
    try:
        offers = list(_offered(Document(text, _settings(distinct)), places))
    except Exception:
        return [Edit("listing actions", None, traceback.format_exc(), distinct)]
    return [
        _attempt(title, partial(_applied, text, action), distinct=distinct, before=text)
        for title, action in _spread_over_kinds(offers, dice)[:limit]
    ]


def step_edit(text: str, line: int, step: str, *, distinct: bool | None = True) -> Edit:
    settings = _settings(distinct)
    return _attempt(
        f"{line} {step}",
        partial(affine_lsp.transform, text, line, step, settings),
        distinct=distinct,
        step=step.partition("=")[0],
        before=text,
    )


def raising_edits(text: str) -> list[Edit]:
    """Raises each `scf` loop that earlier steps have left, from the first to the last."""
    edits, refused = [], 0
    while left := scf_loop_lines(text)[refused:]:
        edits.append(step_edit(text, left[0], "raise", distinct=None))
        refused += edits[-1].after is None
        text = edits[-1].after or text
    return edits


def _replayed(text: str, recipe: str, settings: affine_lsp.Settings) -> str:
    document = Document(text, settings)
    try:
        apply_recipe(document, parse_recipe(recipe))
    except RecipeError as error:
        if error.is_refusal:
            raise affine_lsp.StepRefused(str(error)) from None
        raise
    return document.text


def _recipe_edit(text: str, lines: list[str], distinct: bool | None) -> Edit:
    """The steps of a recipe are composed, and are checked and written as a whole."""
    replay = partial(_replayed, text, "\n".join(lines), _settings(distinct))
    title = f"recipe: {'; '.join(lines)}"
    return _attempt(title, replay, distinct=distinct, step="recipe", before=text)


def _recipe_line(text: str, line: int, step: str, distinct: bool | None) -> str | None:
    """The step with the path of its loop, if it is one that a plan can hold."""
    loop = loop_on_line(_document(text, distinct), line)
    return f"{path_of(loop)} {step}" if loop and parse_step(step).kind.rewrite else None


def _recipe_edits(steps: list[tuple[Edit, int, str]], distinct: bool | None) -> list[Edit]:
    """The longest run of applied steps as one recipe, and one run with the refusal that follows."""
    runs, with_refusal, start, lines = [], [], None, []
    for edit, line, step in steps:
        spelled = _recipe_line(edit.before, line, step, distinct)
        if edit.after is None:
            with_refusal += [(start, [*lines, spelled])] if lines and spelled else []
        elif spelled:
            start, lines = start if lines else edit.before, [*lines, spelled]
            runs += [(start, lines)] if len(lines) > 1 else []
        else:
            lines = []
    longest = sorted(runs, key=lambda run: len(run[1]))[-1:]
    return [_recipe_edit(*run, distinct) for run in longest + with_refusal[:1]]


def sequence_edits(text: str, *, distinct: bool | None = True, variant: int = 0) -> list[Edit]:
    """Random steps, each on the result of the last that was applied, and recipes made of them."""
    dice, edits, applied, current, line = random.Random(f"{variant}{text}"), [], [], text, None
    steps = []
    while len(edits) < TRIES_PER_SEQUENCE and (drawn := draw_step(current, dice, line)):
        edit = step_edit(current, *drawn, distinct=distinct)
        steps.append((edit, *drawn))
        edits.append(replace(edit, title=", ".join([*applied, edit.title])))
        if edit.after is not None:
            applied, current, line = [*applied, edit.title], edit.after, drawn[0]
        if (
            len(applied) == STEPS_PER_SEQUENCE
            or current.count("\n") > text.count("\n") + MAX_GROWTH
        ):
            break
    return edits + _recipe_edits(steps, distinct)


@patch.multiple(threads, _LEAST_CYCLES=2000)  # Even the generator's loops are worth sharing.
@patch.multiple(sharing, _TILE_SIDE=4, _TILES_PER_FORK=1000, _BLOCK_UNIT=2, _LEAST_BLOCK=1)
def optimize_edits(text: str, *, distinct: bool | None = True) -> list[Edit]:
    """It is a fault if a second run changes the text again, or if its recipe gives another."""
    dice = random.Random(f"machine{text}")
    machine, thread_count = dice.choice(MACHINES), dice.choice(THREADS)
    settings = _settings(distinct).updated({"machine": machine | {"threads": thread_count}})
    miss_cycles = SLOW_MISS_CYCLES if machine is SLOW_MEMORY else traffic._MISS_CYCLES
    recipe = []

    def optimized(before: str) -> str:
        document = Document(before, settings)
        recipe.extend(recipe_lines(optimize_document(document).entries))
        return document.text

    # A replay needs the same costs, since they decide how its `fuse` lines the loops up.
    attempt = patch.object(traffic, "_MISS_CYCLES", miss_cycles)(
        partial(_attempt, distinct=distinct)
    )
    first = attempt("optimize", partial(optimized, text), before=text, step="optimize")
    if first.after == text:
        return [replace(first, after=None, refusal=NOTHING_PAYS)]
    if first.after is None:
        return [first]
    steps = (line.step for line in parse_recipe("\n".join(recipe)))
    first = replace(first, plan=frozenset(s.kind.name for s in steps if isinstance(s, Step)))
    replay = partial(_replayed, text, "\n".join(recipe), settings)
    repetitions = [
        attempt("the recipe of optimize", replay, before=text),
        attempt("optimize again", partial(optimized, first.after), before=first.after),
    ]
    return [first] + [
        replace(
            each, after=None, refusal="", failure=each.failure or each.refusal or "another text"
        )
        for each in repetitions
        if each.after != first.after
    ]


def sampled_edits(text: str, kinds: Collection[str], actions: int, sequences: int) -> list[Edit]:
    """Edits of each kind, all under the one mode that the text seeds."""
    distinct = random.Random(text).choice(MODES)
    edits = []
    if "fix" in kinds:
        edits += fix_edits(text, distinct=distinct)
    if "excerpts" in kinds:
        edits += excerpt_edits(text, distinct=distinct)
    if "actions" in kinds:
        edits += action_edits(text, distinct=distinct, limit=actions or None)
    for variant in range(sequences if "steps" in kinds else 0):
        edits += sequence_edits(text, distinct=distinct, variant=variant)
    if "optimize" in kinds:
        edits += optimize_edits(text, distinct=distinct)
    return edits


def quick_fixes(text: str) -> Iterator[tuple[object, list[str]]]:
    """Each fixable diagnostic, with the text after each preferred quick fix for it."""
    document = Document(text, _settings(True))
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
