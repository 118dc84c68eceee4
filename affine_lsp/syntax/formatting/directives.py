"""Recognizes the comments that lit and FileCheck read, such as `// RUN:` and `// CHECK-NEXT:`."""

import re

from affine_lsp.syntax.lexemes import without_comments

_DIRECTIVE = r"//[ \t]*(?!TODO|FIXME|NOTE)[A-Z][A-Z0-9_-]+(?:\{\w+\})?:"
is_directive = re.compile(_DIRECTIVE).match
_DIRECTIVE_LINE = re.compile(rf"{_DIRECTIVE}([^\r\n]*)")
# A column follows a line, which is a number, `[[@LINE+1]]`, or a pattern such as `{{[0-9]+}}`.
# Numbers in a list, as in the slice `[0:2, 1:4]`, are no place.
_PLACE = re.compile(
    r"(?:(?<![\w%#.[])(?<!, )\d+|\[\[#? ?@LINE[-+ \d]*\]\]|:\{\{[^{}]{1,20}\}\}):\d+"
)


def column_check_in(text: str) -> int | None:
    """Returns the offset of a directive that expects an op at a certain column, if there is one.

    A place that the code itself spells out, as in `loc("a.cc":10:8)`, does not move with the op.
    """
    if "RUN:" not in text:
        return None
    code = without_comments(text)
    for directive in _DIRECTIVE_LINE.finditer(text):
        if any(place not in code for place in _PLACE.findall(directive[1])):
            return directive.start()
    return None
