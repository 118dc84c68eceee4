"""Finds an op that survived an edit without its attribute or its location.

The generator gives an annotated op both, with one serial number. An op is taken to have survived
where its number is gone, and one more op that looks like it has none.
"""

import re
from collections import Counter
from collections.abc import Iterator

_ATTRIBUTE = re.compile(r"note\.id = (\d+)")
_LOCATION = re.compile(r'loc\("kernel\.c":(\d+):1\)')
# An op is known by its results, its name, and a loop's variable or an access's operands.
_LIKENESS = re.compile(
    r"(?:%\S+ = )?"
    r"(?:\w+\.for %\w+|\w+\.parallel \(%\w+|\w+\.(?:load|store) [^\[]*|\w+\.if .*|\w+\.\w+)"
)


def attribute(serial: int) -> str:
    return f"{{note.id = {serial}}}"


def location(serial: int) -> str:
    return f'loc("kernel.c":{serial}:1)'


def _ops(text: str) -> Iterator[tuple[str, str | None]]:
    """What each op looks like, and the number in its attribute, which may follow its regions."""
    open_ops = []
    for line in text.split("\n"):
        code = line.partition("//")[0].strip()
        found = _LIKENESS.match(code)
        likeness = found[0] if found else ""
        if code.startswith("}") and open_ops:
            likeness = open_ops.pop()
        if code.endswith("{"):
            open_ops.append(likeness)
        elif likeness:
            serial = _ATTRIBUTE.search(code)
            yield likeness, serial and serial[1]


def _count(ops: Counter, likeness: str) -> int:
    return sum(count for (own, _), count in ops.items() if own == likeness)


def lost_annotation(before: str, after: str) -> str | None:
    """What the edit has lost, if anything."""
    if not _ATTRIBUTE.search(before):
        return None
    kept = set(_ATTRIBUTE.findall(after))
    for serial in sorted(kept - set(_LOCATION.findall(after))):
        return f"the op with {attribute(serial)} has lost its location"
    old, new = Counter(_ops(before)), Counter(_ops(after))
    for likeness, serial in old:
        # A dead loop may go with its attribute while a step copies another of the same name.
        is_copied = likeness.startswith("affine.for") and _count(new, likeness) > _count(
            old, likeness
        )
        is_bare = new[likeness, None] > old[likeness, None]
        if serial and serial not in kept and is_bare and not is_copied:
            return f"`{likeness}` has lost its attribute {attribute(serial)}"
    return None
