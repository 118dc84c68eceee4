"""`affine-lsp transform`."""

import os
from dataclasses import dataclass
from functools import partial

from affine_lsp.cli import terminal
from affine_lsp.cli.batch import Batch, Progress
from affine_lsp.cli.diffs import print_diff
from affine_lsp.cli.files import STDIN, name_of, replace_text
from affine_lsp.cli.options import Flags
from affine_lsp.cli.terminal import CannotRun
from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.loops.transforming import NoSubject, transform_document
from affine_lsp.ir.document import Document
from affine_lsp.transforms.loops.steps import MalformedStep, Step, parse_step


@dataclass(frozen=True)
class _Outcome:
    old: str
    new: str | None  # None if the step was refused
    message: str


def _transform(
    line: int, step: Step, path: str, document: Document, _: Progress | None
) -> _Outcome:
    old = document.text
    try:
        title = transform_document(document, line, step)
    except NoSubject as error:
        raise CannotRun(f"{name_of(path)}: {error}") from None
    except EditRefused as refusal:
        return _Outcome(old, None, f"{step} is refused: {refusal}")
    return _Outcome(old, document.text, title)


def run_transform(path: str, line: int, step: str, flags: Flags, diff: bool) -> int:
    try:
        parsed = parse_step(step)
    except MalformedStep as error:
        raise CannotRun(str(error)) from None
    if os.path.isdir(path):
        raise CannotRun(f"{path}: transform takes one file, not a folder")
    for _, outcome in Batch([path], flags).run(partial(_transform, line, parsed), "Transforming"):
        if outcome.new is None:
            terminal.note(f"{name_of(path)}:{line}: {outcome.message}")
            return 1
        if diff:
            print_diff(path, outcome.old, outcome.new)
        elif path == STDIN:
            terminal.output(outcome.new)
        else:
            replace_text(path, outcome.old, outcome.new)
        terminal.note(f"{name_of(path)}:{line}: {outcome.message}")
        return 0
    return 2
