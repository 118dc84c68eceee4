"""Reads the attributes of a function on which LLVM relies, such as `llvm.align`."""

import re
from dataclasses import dataclass

from affine_lsp.equivalence.model.spelling import header_words
from affine_lsp.ir.memory.noalias import NOALIAS, attribute_places, listed_dictionaries
from affine_lsp.ir.ops import Op
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.tokens import dictionary_entries

_numbers = re.compile(r"-?\b\d+").findall
_ON_CALLS = ("arg_attrs", "res_attrs", "CConv", "fastmathFlags", "memory_effects")
_NO_PROMISES = ("llvm.emit_c_interface", "llvm.linkage", NOALIAS)


@dataclass(frozen=True, order=True)
class Promise:
    """Describes an attribute of an argument."""

    position: int
    name: str
    numbers: tuple[str, ...]  # Its value has these.

    def __str__(self) -> str:
        return " ".join((self.name, *self.numbers))


def argument_promises(function: Op) -> list[Promise]:
    """Leaves out `llvm.noalias`, which is part of what is known about overlaps."""
    text = function.scope.document.text
    dictionaries = list(enumerate(listed_dictionaries(function)))
    if not function.is_generic:
        places = attribute_places(function).items()
        dictionaries += [(position, text[start:end]) for position, (start, end) in places]
    expand = function.scope.attributes.expand
    return sorted(
        Promise(position, name, tuple(_numbers(expand(each[slice(*value)]))))
        for position, each in dictionaries
        if each.startswith("{")
        for name, value in dictionary_entries(each, Span(0, len(each))).items()
        if name.startswith("llvm.") and name not in _NO_PROMISES
    )


def has_own_promises(call: Op) -> bool:
    """Tells whether a call has attributes that its lowering hands on to LLVM."""
    return any(word.strip('"') in _ON_CALLS for word in header_words(call))


def other_promises(function: Op) -> list[str]:
    """Returns the names of those that the function itself has, or one of its results."""
    words = header_words(function)
    names = [word.strip('"') for k, word in enumerate(words) if words[k - 1] in ("{", ",", "[")]
    for promise in argument_promises(function):
        if promise.name in names:
            names.remove(promise.name)
    # The last few are spelled as in a `passthrough` list.
    of_llvm = ("memory_effects", "memory", "argmemonly", "readnone", "readonly", "writeonly")
    return [
        name
        for name in dict.fromkeys(names)
        if name in of_llvm or (name.startswith("llvm.") and name not in _NO_PROMISES)
    ]
