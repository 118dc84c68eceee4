"""Writes `{llvm.noalias}` on arguments, and keeps the attributes that they already have."""

from collections.abc import Collection, Iterable

from affine_lsp.editing.checking import EditRefused
from affine_lsp.ir.memory.declarations import function_taking
from affine_lsp.ir.memory.noalias import (
    ARGUMENT_ATTRIBUTES,
    NOALIAS,
    attribute_places,
    listed_dictionaries,
    marked_positions,
)
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.reading.generic_forms import attribute_spans
from affine_lsp.syntax.spans import Span, Splice, apply_splices
from affine_lsp.syntax.tokens import dictionary_entries

MARK = f"{{{NOALIAS}}}"


def _into_dictionary(text: str, dictionary: Span) -> Splice:
    entries = dictionary_entries(text, dictionary)
    if NOALIAS in entries:  # It is there in the old spelling, with the value `false`.
        return Splice(*entries[NOALIAS], "true")
    inside = dictionary.start + 1
    return Splice(inside, inside, f"{NOALIAS}, " if entries else NOALIAS)


def _after_types(function: Op, positions: Collection[int]) -> list[Splice]:
    text = function.scope.document.text
    places = attribute_places(function)
    splices = []
    for position in positions:
        if (place := places.get(position)) is None:
            raise EditRefused(f"the header of {function.symbol} has no place for {MARK}")
        is_missing = place.start == place.end
        splices.append(Splice(*place, f" {MARK}") if is_missing else _into_dictionary(text, place))
    return splices


def _in_list(function: Op, positions: Collection[int]) -> list[Splice]:
    """Rewrites or adds the `arg_attrs` list, which has a dictionary for each argument."""
    form = function.scope.document.form_of(function)
    entries = attribute_spans(form) if form else {}
    count = len(function.body.arguments)
    dictionaries = listed_dictionaries(function) or ["{}"] * count
    is_understood = len(dictionaries) == count and all(d.startswith("{") for d in dictionaries)
    if form is None or not entries or not is_understood:
        raise EditRefused(f"the header of {function.symbol} has no place for {MARK}")
    for position in positions:
        old = dictionaries[position]
        dictionaries[position] = apply_splices(old, [_into_dictionary(old, Span(0, len(old)))])
    listing = f"[{', '.join(dictionaries)}]"
    if ARGUMENT_ATTRIBUTES in entries:
        return [Splice(*entries[ARGUMENT_ATTRIBUTES], listing)]
    inside = form.span(form.root.one("attributes")).start + 1
    return [Splice(inside, inside, f"{ARGUMENT_ATTRIBUTES} = {listing}, ")]


def noalias_splices(arguments: Iterable[Value]) -> list[Splice]:
    """Returns the edit that marks these arguments, which may be those of several functions."""
    wanted: dict[Op, set[int]] = {}
    for argument in arguments:
        function = function_taking(argument)
        if argument.number not in marked_positions(function):
            wanted.setdefault(function, set()).add(argument.number)
    splices = []
    for function, positions in wanted.items():
        has_list = function.is_generic or listed_dictionaries(function)
        splices += _in_list(function, positions) if has_list else _after_types(function, positions)
    return sorted(splices)
