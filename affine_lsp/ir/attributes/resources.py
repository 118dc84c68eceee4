"""Finds the blobs of `dense_resource` attributes, in the `{-# ... #-}` at the end of a file."""

import re

from affine_lsp.syntax.lexemes import BLANK, COMMENT, WORD
from affine_lsp.syntax.spans import Span

_KEY = rf'{WORD}|"[^"\\\r\n]{{0,1000}}"'
_next_entry = re.compile(
    rf'(?:[\s,]|{COMMENT})*+(?:(\}})|({_KEY}){BLANK}:{BLANK}([{{"]|\w+))'
).match
_BUILTIN = ["dialect_resources", "builtin"]
_ALIGNMENT_DIGITS = 8  # A blob starts with the alignment that it asks for.


def blobs_in(text: str, metadata: Span) -> dict[str, Span]:
    """Returns the hexadecimal digits of each blob's data, by its name."""
    blobs, groups, at = dict[str, Span](), list[str](), metadata.start + len("{-#")
    while found := _next_entry(text, at, metadata.end):
        at = found.end()
        if found[1]:
            del groups[-1:]
        elif found[3] == "{":
            groups.append(found[2].strip('"'))
        elif found[3] == '"':
            end = text.find('"', at, metadata.end)
            if end < 0:
                break
            if groups == _BUILTIN and text.startswith("0x", at):
                blobs[found[2].strip('"')] = Span(at + len("0x") + _ALIGNMENT_DIGITS, end)
            at = end + 1
    return blobs
