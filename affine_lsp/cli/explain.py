"""`affine-lsp explain` prints what a hover would show, or what a code means."""

import os
import re
from functools import partial
from itertools import islice

from affine_lsp.cli import terminal
from affine_lsp.cli.batch import FileBatch, Progress
from affine_lsp.cli.files import BOM, name_of
from affine_lsp.cli.options import Flags
from affine_lsp.cli.terminal import CannotRun
from affine_lsp.features.errors import file_errors
from affine_lsp.features.hovers.subject import hover_at
from affine_lsp.features.reference import explain_code
from affine_lsp.features.wording.prose import plain
from affine_lsp.ir.document import Document
from affine_lsp.ir.reading.reader import counted
from affine_lsp.settings import SettingsError, read_codes

_PLACE = re.compile(r"(.+?):(\d{1,12})(?::(\d{1,12}))?:?", re.DOTALL)
_WORD = re.compile(r'[%#!@"\w]\S*')
_MAX_WORDS = 200


def _op_on_line(document: Document, start: int, end: int) -> int:
    """Finds the first op that starts on the line, or failing that, the line's first word."""
    words = [word.start() for word in islice(_WORD.finditer(document.text, start, end), _MAX_WORDS)]
    for offset in words:
        if (op := document.op_at(offset)) and op.start >= start:
            return op.name_span.start
    return words[0] if words else start


def _explain_place(
    line: int, column: int | None, path: str, document: Document, _: Progress | None
) -> str:
    name, lines = name_of(path), document.lines
    if refusals := file_errors(document):
        raise CannotRun(f"{name}: {refusals[0].message}")
    count = len(lines.starts) - (lines.starts[-1] == len(document.text))
    if not 1 <= line <= count:
        raise CannotRun(f"{name} has {counted(count, 'line')}; there is no line {line}")
    start = lines.starts[line - 1]
    end = start + len(lines.line_text(line - 1))
    start += line == 1 and document.text.startswith(BOM)
    if column is not None and not 1 <= column <= end - start + 1:
        columns = counted(end - start, "column")
        raise CannotRun(f"line {line} of {name} has {columns}; there is no column {column}")
    offset = _op_on_line(document, start, end) if column is None else start + column - 1
    if not (hover := hover_at(document, offset)):
        place = f"{name}:{line}" + (f":{column}" if column else "")
        raise CannotRun(f"{place}: no op, value or alias to explain here")
    return plain(hover.text)


def run_explain(subject: str, flags: Flags) -> int:
    if place := _PLACE.fullmatch(subject):
        if os.path.isdir(place[1]):
            raise CannotRun(f"{place[1]}: a folder, not a file")
        batch = FileBatch([place[1]], flags)
        job = partial(_explain_place, int(place[2]), int(place[3]) if place[3] else None)
        for _, text in batch.run(job, "Explaining"):
            terminal.output(text.rstrip("\n") + "\n")
        return 2 if batch.has_failed else 0
    if not re.fullmatch(r"[\w-]+", subject):
        raise CannotRun(f"expected FILE:LINE[:COLUMN] or a diagnostic code, found `{subject}`")
    try:
        read_codes([subject])
    except SettingsError as error:
        raise CannotRun(str(error)) from None
    terminal.output(explain_code(subject).rstrip("\n") + "\n")
    return 0
