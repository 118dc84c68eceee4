"""Holds regular expressions for MLIR's words, shared by the scanners."""

import re

SUFFIX = r"(?:[0-9]+|[A-Za-z$._-][A-Za-z0-9$._-]*+)"
VALUE = rf"%{SUFFIX}"
WORD = r"[A-Za-z_][A-Za-z0-9_$.]*+"
STRING = r'"(?<!\\")[^"\\\r\n]*+(?:\\.[^"\\\r\n]*+)*+"'
SYMBOL = rf"@(?:{SUFFIX}|{STRING})"
COMMENT = r"//[^\r\n]*+"
SPACES = " \t\f\v\x00\ufeff"
BLANK = rf"[\s\x00\ufeff]*+(?:{COMMENT}[\s\x00\ufeff]*+)*+"

SYMBOL_PATH = rf"{SYMBOL}(?:{BLANK}:{BLANK}:{BLANK}{SYMBOL})*+"

skip_blank = re.compile(BLANK).match
_code_then_comment = re.compile(rf'(?:[^"/]++|{STRING}|"|/(?!/))*+({COMMENT})').match
_string_or_comment = re.compile(rf"({STRING})|{COMMENT}").sub
_aliases = re.compile(rf"{STRING}|{COMMENT}|{VALUE}(?:#[0-9]+)?|([#!]{SUFFIX})").findall
_escapes = re.compile(rb"\\(?:([0-9A-Fa-f]{2})|(.))").sub
_needs_escape = re.compile(r'["\\\x00-\x1f\x7f\udc80-\udcff]').sub
_ESCAPED = {b"n": b"\n", b"t": b"\t"}
find_values = re.compile(VALUE).findall
find_symbols = re.compile(SYMBOL).findall


def next_code(text: str, offset: int, end: int) -> int:
    """Returns the first offset from `offset` that is neither white space nor a comment."""
    found = skip_blank(text, offset, end)
    return found.end() if found else offset


def comment_in(line: str) -> str:
    """Returns the comment that ends the line, with its `//`, or no text if there is none."""
    found = _code_then_comment(line) if "//" in line else None
    return found[1] if found else ""


def find_aliases(code: str) -> list[str]:
    return list(filter(None, _aliases(code)))


def without_comments(code: str) -> str:
    return _string_or_comment(lambda found: found[1] or "", code) if "//" in code else code


def _unescaped(found: re.Match[bytes]) -> bytes:
    return bytes.fromhex(found[1].decode()) if found[1] else _ESCAPED.get(found[2], found[2])


def _escaped(found: re.Match[str]) -> str:
    character = found[0]
    return f"\\{character}" if character in '"\\' else f"\\{ord(character) & 0xFF:02X}"


def symbol_name(spelling: str) -> str:
    """Returns one spelling for a name: `@f`, `@"f"`, `"f"` and `@"\\66"` all give `@f`.

    A character that cannot stand in a string keeps an escape, so that the name can be written.
    """
    name = spelling.removeprefix("@").removeprefix('"').removesuffix('"')
    if "\\" in name:
        data = _escapes(_unescaped, name.encode(errors="replace"))
        characters = data.decode(errors="surrogateescape")
        name = _needs_escape(_escaped, characters)
    return f"@{name}"


def symbol_reference(spelling: str) -> str:
    """Works like `symbol_name` for a reference that may be nested, such as `@outer :: @"inner"`."""
    names = find_symbols(without_comments(spelling)) if "::" in "".join(spelling.split()) else ()
    return "::".join(map(symbol_name, names)) if names[1:] else symbol_name(spelling)


def spelled_symbol(name: str) -> str:
    """Returns a result of `symbol_name` as it has to be written: in quotes if it needs them."""
    return name if re.fullmatch(f"@{SUFFIX}", name) else f'@"{name[1:]}"'
