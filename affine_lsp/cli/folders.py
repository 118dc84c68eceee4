"""Finds the files that the paths of a command line stand for."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import ignore

from affine_lsp.cli.files import STDIN
from affine_lsp.cli.terminal import note


def _entries_under(folder: Path) -> Iterator[Path]:
    """Yields what is neither hidden nor ignored by git, without following symbolic links."""
    real = folder.resolve()
    # Outside a repository, only the `.gitignore` files inside the folder count.
    is_in_repository = any(os.path.exists(each / ".git") for each in (real, *real.parents))
    rules = ignore.WalkBuilder(real).require_git(is_in_repository).parents(is_in_repository)
    walk = rules.ignore(False).build()  # Git does not read `.ignore` files.
    while True:
        try:
            yield folder / next(walk).path().relative_to(real)
        except StopIteration:
            return
        except (ignore.Error, ignore.IOError):
            continue  # Git skips a malformed pattern too. The caller sees an unreadable folder.


def _files_under(folder: str) -> Iterator[str]:
    """Yields the `.mlir` files, and each unreadable folder, so that reading it reports it.

    A symbolic link is left out. Its target is found anyway, or else lies outside what is meant.
    """
    for path in _entries_under(Path(folder)):
        if os.path.islink(path) and path != Path(folder):
            continue
        if os.path.isdir(path):
            if not os.access(path, os.R_OK | os.X_OK):
                yield str(path)
        elif path.suffix == ".mlir" and os.path.isfile(path):
            yield str(path)


def find_files(paths: Sequence[str]) -> list[str]:
    """Returns each file once, however many names lead to it."""
    found: dict[str, str] = {}
    for path in paths:
        files = sorted(_files_under(path)) if path != STDIN and os.path.isdir(path) else [path]
        if not files:
            note(f"{path}: no .mlir files in this folder", "warning")
        for file in files:
            found.setdefault(file if file == STDIN else os.path.realpath(file), file)
    return list(found.values())
