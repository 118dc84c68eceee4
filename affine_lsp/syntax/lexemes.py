"""Regular expressions for MLIR's words, shared by the scanners."""

import re

SUFFIX = r"(?:[0-9]+|[A-Za-z$._-][A-Za-z0-9$._-]*+)"
VALUE = rf"%{SUFFIX}"
WORD = r"[A-Za-z_][A-Za-z0-9_$.]*+"
STRING = r'"[^"\\\r\n]*+(?:\\.[^"\\\r\n]*+)*+"'
SYMBOL = rf"@(?:{SUFFIX}|{STRING})"
COMMENT = r"//[^\r\n]*+"
BLANK = rf"(?:[\s\ufeff]++|{COMMENT})*+"

skip_blank = re.compile(BLANK).match
_code_then_comment = re.compile(rf'(?:[^"/]++|{STRING}|"|/(?!/))*+({COMMENT})').match
find_values = re.compile(VALUE).findall
find_symbols = re.compile(SYMBOL).findall


def next_code(text: str, offset: int, end: int) -> int:
    """The first offset from `offset` that is neither white space nor a comment."""
    found = skip_blank(text, offset, end)
    return found.end() if found else offset


def comment_in(line: str) -> str:
    """The comment that ends the line, with its `//`; empty if there is none."""
    found = _code_then_comment(line) if "//" in line else None
    return found[1] if found else ""


def symbol_name(spelling: str) -> str:
    """`@f`, `@"f"` and `"f"` all name `@f`."""
    return "@" + spelling.lstrip("@").strip('"')
