"""Reads `{llvm.noalias}` and other marks on a function's arguments, in either form of the op."""

from contextlib import suppress

from affine_lsp.ir.attributes.literals import BadAttribute
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.ops import Op
from affine_lsp.ir.reading.builder import braces_of
from affine_lsp.ir.reading.generic_forms import attribute_spans
from affine_lsp.syntax.spans import ParseError, Span
from affine_lsp.syntax.tokens import dictionary_entries, split_commas, tokenize

NOALIAS = "llvm.noalias"
ARGUMENT_ATTRIBUTES = "arg_attrs"
_MEANS_YES = ("", "unit", "true")  # Before 2021, the attribute was a boolean.


def attribute_places(function: Op) -> dict[int, Span]:
    """Finds each argument's dictionary of attributes in a custom header, by position.

    An argument that has no dictionary gets the empty span after its type.
    """
    form = function.scope.document.form_of(function)
    if form is None:
        return _places_in_other_dialect(function)
    places = {}
    for position, argument in enumerate(form.root.direct("argument")):
        end = form.span(argument.direct("type")[0]).end
        dictionary = argument.optional("DICT")
        places[position] = form.span(dictionary) if dictionary else Span(end, end)
    return places


def _places_in_other_dialect(function: Op) -> dict[int, Span]:
    """An op such as `gpu.func` has no grammar here, but it too writes `%name: type {...}`."""
    document = function.scope.document
    regions = document.statement_of(function).regions
    header = Span(function.name_span.end, function.end)
    braces = braces_of(function.unit, function.span)
    kinds, starts, ends = tokenize(document.text, header, frozenset(), regions, braces, True)
    token_at = {start: index for index, start in enumerate(starts)}
    places = {}
    for argument in function.body.arguments:
        name = token_at.get(argument.span.start)
        if name is None or kinds[name + 1 : name + 3] != [":", "TYPE"]:
            continue
        if kinds[name + 3 : name + 4] == ["DICT"]:
            places[argument.number] = Span(starts[name + 3], ends[name + 3])
        else:
            places[argument.number] = Span(ends[name + 2], ends[name + 2])
    return places


def listed_dictionaries(function: Op) -> list[str]:
    """Returns the items of the `arg_attrs` list, which the generic form has, aliases expanded."""
    document, expand = function.scope.document, function.scope.attributes.expand
    form = document.form_of(function)
    place = attribute_spans(form).get(ARGUMENT_ATTRIBUTES) if form else None
    text = expand(document.text[place.start : place.end]) if place else ""
    if not text.startswith("["):
        return []
    return [expand(text[start:end]) for start, end in split_commas(text, Span(1, len(text) - 1))]


def _entries(dictionary: str) -> dict[str, str]:
    if not dictionary.startswith("{"):
        return {}
    spans = dictionary_entries(dictionary, Span(0, len(dictionary)))
    return {name: dictionary[start:end] for name, (start, end) in spans.items()}


@memoized
def _attributes(function: Op) -> list[tuple[int, dict[str, str]]]:
    """Returns the attributes by position. A header that cannot be read has none."""
    text = function.scope.document.text
    with suppress(ParseError, BadAttribute):
        if not function.is_broken:
            dictionaries = list(enumerate(listed_dictionaries(function)))
            if not function.is_generic:
                places = attribute_places(function).items()
                dictionaries += [(position, text[start:end]) for position, (start, end) in places]
            return [(position, _entries(each)) for position, each in dictionaries if each]
    return []


def positions_with(function: Op, name: str) -> frozenset[int]:
    """Returns the positions of the arguments that have the attribute, with any value."""
    return frozenset(position for position, entries in _attributes(function) if name in entries)


@memoized
def marked_positions(function: Op) -> frozenset[int]:
    """Returns the positions of the arguments that are marked `{llvm.noalias}`."""
    found = _attributes(function)
    return frozenset(position for position, entries in found if entries.get(NOALIAS) in _MEANS_YES)
