"""Finds which units an edit of an alias outdates."""

from affine_lsp.syntax.reparse import Patch
from affine_lsp.syntax.statements import Kind
from affine_lsp.syntax.tree import Unit

_MAX_ALIASES = 64  # Each alias costs a search of the section.


def alias_users(patch: Patch) -> set[Unit] | None:
    """Finds them for a patch that is not yet applied.

    It returns None if a header or a label is one, since those are fixed.
    """
    section = patch.body
    names = [unit.name for unit in (*patch.removed, *patch.added) if unit.kind is Kind.ALIAS]
    pending, users = set(names), set[Unit]()
    seen = set(pending)
    while pending:
        name, at = pending.pop(), section.start
        while (at := patch.previous_text.find(name, at, section.end)) >= 0:
            unit = section.tree.unit_at(at)
            at += len(name)
            if unit is None or _continues(patch.previous_text[at : at + 1], name):
                continue
            is_between_units = unit.inner and unit.inner.start <= at <= unit.inner.end
            if is_between_units:
                continue
            if unit.inner or unit.kind is Kind.LABEL or len(seen) > _MAX_ALIASES:
                return None
            users.add(unit)
            at = max(at, unit.end)
            if unit.kind is Kind.ALIAS and unit.name not in seen:
                pending.add(unit.name)
                seen.add(unit.name)
    return users


def _continues(following: str, name: str) -> bool:
    """Tells whether the name is only the start of a longer one, as `#map` is of `#map1`."""
    return following.isascii() and (
        following.isdigit() or (following.isalpha() and not name[1].isdigit())
    )
