"""Tells a slip of a known op's name from an op that we do not know."""

import difflib
from functools import lru_cache

from affine_lsp.ir.ops import Op
from affine_lsp.syntax.op_names import KNOWN_OPS
from affine_lsp.syntax.spans import ParseError

_WORDS: dict[str, list[str]] = {}
for _name in sorted(KNOWN_OPS):
    _WORDS.setdefault(_name.partition(".")[0], []).append(_name.partition(".")[2])


def check_spelling(op: Op) -> None:
    if op.is_generic and op.name.partition(".")[0] not in _WORDS:
        return  # In this form MLIR accepts any other dialect.
    if intended := likely_intended(op.name):
        raise ParseError(op.name_span, f"unknown op `{op.name}`; did you mean `{intended}`?")


def _shortened(word: str) -> set[str]:
    return {word[:at] + word[at + 1 :] for at in range(len(word))}


def _is_slip(word: str, intended: str) -> bool:
    """Tells whether a letter is left out, doubled, or swapped with its neighbour."""
    doubled = {intended[:at] + intended[at - 1 :] for at in range(1, len(intended) + 1)}
    shorter = _shortened(intended)
    is_swap = sorted(word) == sorted(intended) and bool(shorter & _shortened(word))
    return word in shorter or word in doubled or is_swap


def likely_intended(name: str) -> str | None:
    return None if name in KNOWN_OPS else _nearest(name[:100])


@lru_cache(maxsize=1024)
def _nearest(name: str) -> str | None:
    """Forks add ops and dialects, so a name that is far from every known one is accepted."""
    dialect, _, word = name.partition(".")
    if dialect not in _WORDS:
        near = (known for known, words in _WORDS.items() if word in words)
        return next((f"{known}.{word}" for known in near if _is_slip(dialect, known)), None)
    if sibling := _nearest_sibling(dialect, word):
        return f"{dialect}.{sibling}"
    others = (f"cf.{word}", f"scf.{word}") if dialect in ("cf", "scf") else ()
    return next((other for other in others if other in KNOWN_OPS), None)


def _nearest_sibling(dialect: str, word: str) -> str | None:
    siblings = _WORDS[dialect]
    # Most names in these two are a letter or two from another, and new ones come every year.
    cutoff = 1.0 if dialect in ("math", "arith") and len(word) > 4 else 0.7
    close = [known for known in siblings if _is_slip(word, known)] or [
        known
        for known in difflib.get_close_matches(word, siblings, 1, cutoff)
        if abs(len(known) - len(word)) <= 2
    ]
    close = close or [known for known in siblings if word and known.startswith(word)]
    return next(iter(close), None)
