"""Compares what other files see of the public globals, which no verdict on a function covers."""

from collections.abc import Iterator

from affine_lsp.equivalence.model.spelling import spelling_of
from affine_lsp.features.verification.functions import symbols_in
from affine_lsp.features.verification.verdicts import Verdict
from affine_lsp.ir.constants import elements_of, has_initializer
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.ir.symbols import is_global, is_private, symbol_users


def _public_globals(document: Document) -> dict[str, Op]:
    symbols = (each for section in document.tree.sections for each in symbols_in(document, section))
    return {
        each.name: each.op for each in symbols if is_global(each.op) and not is_private(each.op)
    }


def _values(definition: Op) -> list[int] | None:
    """Returns one number for a global all of whose cells are equal."""
    elements = elements_of(definition)
    listed = elements and ([elements.splat] if elements.splat else elements.all())
    bits = [each.bits for each in listed or ()]
    return (bits if len(set(bits)) > 1 else bits[:1]) or None


def _verdict(name: str, old: Op, new: Op | None) -> Verdict | None:
    """The verdicts on its users cover a global, but they may never read its first values."""
    is_used = bool(symbol_users(old))
    if new is None:
        message = "this public global is missing from the second version"
        return None if is_used else Verdict(name, "different", message, old.name_span)
    if spelling_of(old).text == spelling_of(new).text:
        return None
    places, first, second = (old.name_span, new.name_span), _values(old), _values(new)
    if old.data != new.data or first is None or second is None:
        message = "this public global is declared otherwise"
        return None if is_used else Verdict(name, "unknown", message, *places)
    if first != second:
        return Verdict(name, "different", "this public global starts with other values", *places)
    return None


def changed_globals(before: Document, after: Document) -> Iterator[Verdict]:
    """Yields no verdict for a global that is as it was."""
    news = _public_globals(after)
    for name, old in _public_globals(before).items():
        if has_initializer(old) and (verdict := _verdict(name, old, news.get(name))):
            yield verdict
