"""Writes the recipe of `optimize --save-recipe`."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.cli.files import STDIN, require_writable, write_text
from affine_lsp.cli.options import Flags, spelled_flags
from affine_lsp.cli.terminal import CannotRun, printable
from affine_lsp.features.transforming.recipes import RecipeError, apply_recipe, parse_recipe
from affine_lsp.ir.document import Document


@dataclass(frozen=True)
class RecipeFile:
    path: str
    heading: str  # This comment gives the command that replays the steps.

    def text_of(self, lines: Sequence[str]) -> str:
        return "\n".join([self.heading, *lines, ""])


def _is_mlir_file(path: str, source: str) -> bool:
    is_source = os.path.exists(path) and os.path.exists(source) and os.path.samefile(path, source)
    return is_source or path.endswith(".mlir") or os.path.realpath(path).endswith(".mlir")


def recipe_file(path: str, sources: Sequence[str], flags: Flags) -> RecipeFile:
    """Refuses a place that the recipe cannot go to, before a long search is spent on it."""
    if sources[1:] or os.path.isdir(sources[0]):
        raise CannotRun("--save-recipe takes the steps of one file, not of several or of a folder")
    if path in ("", STDIN) or os.path.isdir(path):
        raise CannotRun(f"--save-recipe takes the name of a file, and `{path}` is none")
    if _is_mlir_file(path, sources[0]):
        raise CannotRun(f"{path}: --save-recipe would write a recipe over an MLIR file")
    if os.path.isfile(path):
        require_writable(path)
    elif not os.path.isdir(os.path.dirname(path) or os.curdir):
        raise CannotRun(f"{path}: there is no such folder to save the recipe in")
    command = f"affine-lsp transform PATH --recipe FILE {shlex.join(spelled_flags(flags))}".strip()
    return RecipeFile(path, f"# Replay these steps with `{printable(command)}`.")


def take_replayed_text(
    recipe: RecipeFile, lines: Sequence[str], old: str, document: Document
) -> list[str]:
    """Gives `document` the very text that the recipe makes of `old`. Returns a warning if it fails.

    A replay writes neighbouring steps together, where the search may have written them one by one.
    The loops are the same either way, but a comment, a name or a constant may land elsewhere.
    """
    replay = Document(old, document.settings)
    try:
        apply_recipe(replay, parse_recipe(recipe.text_of(lines)))
    except RecipeError as error:
        return [f"its recipe cannot be replayed: {recipe.path}:{error.line}: {error}"]
    document.replace_text(replay.text)
    return []


def save(recipe: RecipeFile, lines: Sequence[str]) -> str:
    """Returns what to tell the user. A second run has no steps, and must not erase the first's."""
    if not lines and os.path.exists(recipe.path):
        return f"There are no steps to save, so {recipe.path} is left as it is."
    write_text(recipe.path, recipe.text_of(lines))
    return f"Saved the steps in {recipe.path}"
