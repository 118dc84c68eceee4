"""Marks text with code, emphasis and links, and renders it as plain text or as Markdown.

The marks are private-use characters, so wording can be built with f-strings. Whatever comes from
the user's file goes through `code`, and can then never be taken for markup.
"""

import re
from collections.abc import Callable, Sequence

from affine_lsp.ir.ops import Op, Value

_CODE, _STRONG, _LINK, _END = "\ue000", "\ue001", "\ue002", "\ue003"
_MARKED = re.compile(f"([{_CODE}{_STRONG}{_LINK}])([^{_END}]*){_END}")
_UNPRINTABLE = re.compile(f"[\\s\x00-\x1f\x7f-\x9f{_CODE}-{_END}]+")
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_[\]<>#|~&$]")
_MAX_CODE = 160


def code(text: object) -> str:
    clean = _UNPRINTABLE.sub(" ", str(text))
    return _CODE + (clean if len(clean) <= _MAX_CODE else clean[:_MAX_CODE] + "…") + _END


def strong(text: str) -> str:
    return _STRONG + text + _END


def line_link(place: Op | Value) -> str:
    """Returns a link such as `line 12`, which leads to the op or to the value's definition."""
    offset = place.name_span.start if isinstance(place, Op) else place.span.start
    return f"{_LINK}{offset} line {place.scope.document.lines.line_of(offset) + 1}{_END}"


def listed(items: Sequence[str], limit: int = 4) -> str:
    """Joins them as `a, b and c`. A long list is cut, and ends with a count."""
    shown = list(items) if len(items) <= limit else [*items[:limit], f"{len(items) - limit} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def size_text(size: int) -> str:
    """Bytes, in powers of 1024."""
    power = min(max(size.bit_length() - 1, 0) // 10, 4)
    number = f"{size / 1024**power:.1f}".removesuffix(".0") if size < 2**80 else size >> 40
    return f"{number} {('B', 'KB', 'MB', 'GB', 'TB')[power]}"


def plain(text: str) -> str:
    return _MARKED.sub(lambda m: m[2].partition(" ")[2] if m[1] == _LINK else m[2], text)


def markdown(text: str, url_of: Callable[[int], str]) -> str:
    """Blank lines and `- ` bullets mean what they do in Markdown. `url_of` takes an offset."""
    parts = _MARKED.split(text)
    pieces = [_MARKDOWN_SPECIAL.sub(r"\\\g<0>", part) for part in parts[::3]]
    for position, (mark, content) in enumerate(zip(parts[1::3], parts[2::3])):
        if mark == _CODE:
            fence = "`" * (max(map(len, re.findall("`+", content)), default=0) + 1)
            pad = " " * ("`" in content)
            pieces[position] += fence + pad + content + pad + fence
        elif mark == _STRONG:
            pieces[position] += f"**{content}**"
        else:
            offset, _, label = content.partition(" ")
            pieces[position] += f"[{label}](<{url_of(int(offset))}>)"
    return "".join(pieces)
