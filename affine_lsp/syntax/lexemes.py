"""Regular expressions for MLIR's words, shared by the scanners."""

import re

SUFFIX = r"(?:[0-9]+|[A-Za-z$._-][A-Za-z0-9$._-]*+)"
VALUE = rf"%{SUFFIX}"
WORD = r"[A-Za-z_][A-Za-z0-9_$.]*+"
STRING = r'"(?<!\\")[^"\\\r\n]*+(?:\\.[^"\\\r\n]*+)*+"'
SYMBOL = rf"@(?:{SUFFIX}|{STRING})"
COMMENT = r"//[^\r\n]*+"
SPACES = " \t\f\v\x00\ufeff"
BLANK = rf"[\s\x00\ufeff]*+(?:{COMMENT}[\s\x00\ufeff]*+)*+"

skip_blank = re.compile(BLANK).match
_code_then_comment = re.compile(rf'(?:[^"/]++|{STRING}|"|/(?!/))*+({COMMENT})').match
_string_or_comment = re.compile(rf"({STRING})|{COMMENT}").sub
_aliases = re.compile(rf"{STRING}|{COMMENT}|{VALUE}(?:#[0-9]+)?|([#!]{SUFFIX})").findall
_escapes = re.compile(r"\\(?:([0-9A-Fa-f]{2})|.)").sub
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


def find_aliases(code: str) -> list[str]:
    return list(filter(None, _aliases(code)))


def without_comments(code: str) -> str:
    return _string_or_comment(lambda found: found[1] or "", code) if "//" in code else code


def _plain_escape(found: re.Match[str]) -> str:
    """Only a character that needs no escape loses it, so that the name can still be written."""
    character = chr(int(found[1], 16)) if found[1] else ""
    return character if character.isascii() and character.isalnum() else found[0]


def symbol_name(spelling: str) -> str:
    """`@f`, `@"f"`, `"f"` and `@"\\66"` all name `@f`."""
    return "@" + _escapes(_plain_escape, spelling.lstrip("@").strip('"'))
