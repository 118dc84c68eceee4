"""Knows the rough syntax of those ops of MLIR's own dialects that have no rule in the grammar.

Nothing is taken from it but an error, so each pattern admits every spelling since 2019.
"""

import re

from affine_lsp.syntax.tokens import Tokens

_LETTERS = {"VALUE": "v", "TYPE": "t", "INT": "n", "DICT": "d", "REGION": "r", "STRING": "s"}
_VALUES = r"(?:v(?:,v)*)?"
_MIXED = r"(?:[vn](?:,[vn])*)?"
_TYPES = r"(?:t(?:,t)*)?"
_RESULTS = rf"(?:->(?:t|\({_TYPES}\)))"
_GROUPS = r"(?:\[(?:\[[n,:t]*\](?:,\[[n,:t]*\])*|[w,]*)\]|w)"
_ALIGNMENT = r"(?: alignment (?:=n|\(n\)))"
_PARTS = rf"v{_GROUPS}(?: output_shape \[{_MIXED}\])?d?:t into t"

# For each op: a pattern over one letter for each token, and an example.
_SHAPES = {
    "memref.expand_shape": (_PARTS, "%m [[0, 1]] output_shape [2, 4] : type into type"),
    "memref.collapse_shape": (_PARTS, "%m [[0, 1]] : type into type"),
    "memref.view": (rf"v\[v?\]\[{_VALUES}\]d?:t to t", "%m[%offset][%size] : type to type"),
    "memref.reshape": (r"v\(v\)d?:\(t,t\)->t", "%m(%shape) : (type, type) -> type"),
    "memref.realloc": (rf"v(?:\(v\))?{_ALIGNMENT}?d?:t to t", "%m(%size) : type to type"),
    "memref.rank": (r"vd?:t", "%m : type"),
    "memref.assume_alignment": (r"v,nd?:t", "%m, 64 : type"),
    "cf.assert": (r"v,sd?", '%condition, "message"'),
    "scf.condition": (rf"\(v\)d?(?:{_VALUES}:{_TYPES})?", "(%condition) %x : type"),
    "scf.while": (
        rf"(?:\((?:v=v(?:,v=v)*)?\))?:\({_TYPES}\){_RESULTS}r do r(?: attributes d)?",
        "(%x = %first) : (type) -> type { ... } do { ... }",
    ),
    "scf.parallel": (
        rf"\(({_VALUES})\)=\(\1\) to \(\1\) step \(\1\)(?: init \({_VALUES}\))?"
        rf"(?:{_RESULTS}|:{_TYPES})?rd?(?::{_TYPES})?",
        "(%i) = (%from) to (%to) step (%step) { ... }",
    ),
}


def misshapen(name: str, text: str, tokens: Tokens) -> str | None:
    """Returns a message if the tokens after the op's name are not in its syntax."""
    if name not in _SHAPES:
        return None
    pattern, example = _SHAPES[name]
    if tokens.kinds.count("->") > pattern.count("->"):
        return None  # A function type is several tokens.
    letters = (_letter(text, *token) for token in zip(*tokens))
    return None if re.fullmatch(pattern, "".join(letters)) else f"the form is `{name} {example}`"


def _letter(text: str, kind: str, start: int, end: int) -> str:
    if kind == "ID":
        return f" {text[start:end]} "
    return _LETTERS.get(kind, "" if kind == "LOC" else "w" if kind.isupper() else kind)
