"""Tells which excerpts differ only in their names, and carries a result from one to another."""

import re
from collections.abc import Callable

from affine_lsp.editing.names import Namer, derived_name
from affine_lsp.features.excerpts.excerpt import Excerpt
from affine_lsp.syntax.lexemes import SUFFIX

_VALUE_OR_SYMBOL = re.compile(rf"[%@]{SUFFIX}")
_SYMBOL = re.compile(rf"@{SUFFIX}")


def _renamable(excerpt: Excerpt) -> re.Pattern[str]:
    """Matches the names that may differ. For a whole function, those are only the symbols."""
    return _VALUE_OR_SYMBOL if excerpt.is_stretch else _SYMBOL


def _names(excerpt: Excerpt) -> list[str]:
    return list(dict.fromkeys(_renamable(excerpt).findall(excerpt.text)))


def pattern_of(excerpt: Excerpt) -> str:
    """Returns the text with its names numbered. It is the same for excerpts that are alike."""
    if "sym_name" in excerpt.text or '@"' in excerpt.text:
        return excerpt.text  # A symbol in quotes would keep its name while its uses lost theirs.
    numbers = {name: f"{name[0]}<{number}>" for number, name in enumerate(_names(excerpt))}
    pattern = _renamable(excerpt).sub(lambda found: numbers[found[0]], excerpt.text)
    # A recipe gives the steps of stretches function by function.
    return excerpt.symbol + pattern if excerpt.is_stretch else pattern


def _wish(name: str, counterparts: dict[str, str]) -> str:
    """Turns `%a_private` into `%b_private`, if `%b` is what corresponds to `%a`."""
    stem = name
    while "_" in stem:
        stem = stem.rpartition("_")[0]
        if stem in counterparts:
            return derived_name(counterparts[stem], name[len(stem) + 1 :])
    return name


def translator(model: Excerpt, excerpt: Excerpt, namer: Namer) -> Callable[[str], str]:
    """Returns a function that rewrites text about `model` in the names of an excerpt like it.

    A value that the edit of a stretch has added gets a name that is new to the whole function.
    """
    counterparts = dict(zip(_names(model), _names(excerpt), strict=True))
    names = dict(counterparts)

    def translated(found: re.Match[str]) -> str:
        name = found[0]
        if name not in names:
            names[name] = namer.fresh(_wish(name, counterparts)) if name[0] == "%" else name
        return names[name]

    return lambda text: _renamable(excerpt).sub(translated, text)
