"""Prints a change to a file, as `patch -p0` and `git apply -p0` take it."""

import difflib
import io
import os
import sys
from pathlib import Path

import click

from affine_lsp.cli import terminal
from affine_lsp.cli.files import STDIN, is_stream, name_of, print_text, replace_text, source_of
from affine_lsp.syntax.weights import Abridged

_HEADER_ROWS = 2  # They hold the file's name, which need not be UTF-8.
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_ESCAPES = {code: f"\\{code:03o}" for code in range(32)} | {ord('"'): '\\"', ord("\\"): "\\\\"}


def _target_of(path: str) -> str:
    """Both programs refuse symbolic links, and names that leave the folder that they run in."""
    if is_stream(path):
        return name_of(path)
    real, here = Path(os.path.realpath(path)), Path.cwd()
    return str(real.relative_to(here) if real.is_relative_to(here) else real)


def _header_of(name: str) -> str:
    """A name with spaces ends at a tab, and one that is odder still is quoted as in C."""
    escaped = name.translate(_ESCAPES)
    if escaped != name or name != name.strip():
        return f'"{escaped}"'
    return f"{name}\t" if " " in name else name


def print_diff(path: str, old: str, new: str) -> None:
    target = _target_of(path)
    header = _header_of(target)
    source = source_of(path, old) if old != new else Abridged(old)
    if source.hides_lines:
        old, new, source = source.restored(old), source.restored(new), Abridged("")
    # For these programs only a line feed ends a line.
    before, after = (io.StringIO(text, newline="\n").readlines() for text in (old, new))
    rows = [
        row if row.endswith("\n") else f"{row}\n\\ No newline at end of file\n"
        for row in difflib.unified_diff(before, after, header, header)
    ]
    if terminal.has_colour(sys.stdout):
        rows = [click.style(row[:-1], fg=_COLOURS.get(row[0])) + "\n" for row in rows]
    terminal.output("".join(rows[:_HEADER_ROWS]))
    for piece in source.pieces_of("".join(rows[_HEADER_ROWS:])):
        terminal.output(str(piece, "utf-8"))
    if rows and os.path.isabs(target) and not is_stream(path):
        advice = "apply its patch with `patch -p0 -d /`"
        terminal.note(f"{target} is outside the current folder: {advice}", "warning")


def deliver(path: str, old: str, new: str, diff: bool) -> bool:
    """Prints the patch or the new text, or replaces the file. Tells whether it replaced it."""
    if diff:
        print_diff(path, old, new)
    elif path == STDIN:
        print_text(path, old, new)
    elif new != old:
        replace_text(path, old, new)
        return True
    return False
