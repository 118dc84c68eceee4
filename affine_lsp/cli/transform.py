"""`affine-lsp transform` applies one step, or all the steps of a recipe, to a file."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from affine_lsp.cli import terminal
from affine_lsp.cli.batch import FileBatch, Progress
from affine_lsp.cli.diffs import deliver
from affine_lsp.cli.files import STDIN, name_of, read_text
from affine_lsp.cli.options import Flags
from affine_lsp.cli.terminal import CannotRun
from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.loops.locating import NoSubject
from affine_lsp.features.transforming.recipes import (
    RecipeError,
    RecipeLine,
    apply_recipe,
    parse_recipe,
)
from affine_lsp.features.transforming.single_step import transform_document
from affine_lsp.ir.document import Document
from affine_lsp.transforms.steps.catalogue import parse_step
from affine_lsp.transforms.steps.paths import LoopName, parse_loop_name
from affine_lsp.transforms.steps.record import Step


@dataclass(frozen=True)
class _Outcome:
    old: str
    new: str | None  # None if a step was refused.
    messages: Sequence[str]


def _one_step(
    loop: LoopName, step: Step, path: str, document: Document, _: Progress | None
) -> _Outcome:
    old, place = document.text, f"{name_of(path)}:{'' if isinstance(loop, int) else ' '}{loop}"
    try:
        title = transform_document(document, loop, step)
    except NoSubject as error:
        raise CannotRun(f"{name_of(path)}: {error}") from None
    except EditRefused as refusal:
        return _Outcome(old, None, [f"{place}: {step} is refused: {refusal}"])
    return _Outcome(old, document.text, [f"{place}: {title}"])


def _all_steps(
    recipe: str, lines: Sequence[RecipeLine], path: str, document: Document, _: Progress | None
) -> _Outcome:
    old = document.text
    try:
        titles = apply_recipe(document, lines)
    except RecipeError as error:
        message = f"{recipe}:{error.line}: {error}; {name_of(path)} is left as it was"
        if not error.is_refusal:
            raise CannotRun(message) from None
        return _Outcome(old, None, [message])
    done = [f"{recipe}:{line.number}: {title}" for line, title in zip(lines, titles)]
    return _Outcome(old, document.text, done or [f"{recipe}: the recipe has no steps"])


def _run(
    path: str, job: Callable[[str, Document, Progress | None], _Outcome], flags: Flags, diff: bool
) -> int:
    if os.path.isdir(path):
        raise CannotRun(f"{path}: transform takes one file, not a folder")
    for _, outcome in FileBatch([path], flags).run(job, "Transforming", abridges=True):
        if outcome.new is not None:
            deliver(path, outcome.old, outcome.new, diff)
        for message in outcome.messages:
            terminal.note(message)
        return int(outcome.new is None)
    return 2


def run_step(path: str, loop: str, step: str, flags: Flags, diff: bool) -> int:
    try:
        job = partial(_one_step, parse_loop_name(loop), parse_step(step))
    except ValueError as error:
        raise CannotRun(str(error)) from None
    return _run(path, job, flags, diff)


def run_recipe(path: str, recipe: str, flags: Flags, diff: bool) -> int:
    if path == recipe == STDIN:
        raise CannotRun("standard input can hold the file or the recipe, but not both")
    try:
        lines = parse_recipe(read_text(recipe))
    except RecipeError as error:
        raise CannotRun(f"{name_of(recipe)}:{error.line}: {error}") from None
    return _run(path, partial(_all_steps, name_of(recipe), lines), flags, diff)
