"""The places at which to ask for actions, found without the product's parser."""

import re
from itertools import combinations

_LOOPS = ("affine.for", "affine.parallel", "scf.for", "scf.parallel")
_TOKEN = re.compile(
    r"//.*|[{}]|\b(?:(?:affine|scf)\.(?:for|parallel)|scf\.if|(?:affine|memref)\.(?:vector_)?(?:load|store)"
    r"|memref\.(?:alloca?|global|copy)|func\.func)\b"
)


def probes(text: str) -> list[tuple[int, int]]:
    """A cursor on each loop, access, buffer and function, and a range for each sibling pair."""
    ranges = []
    loops_by_block: list[list[re.Match[str]]] = [[]]
    for token in _TOKEN.finditer(text):
        if token[0] == "{":
            loops_by_block.append([])
        elif token[0] == "}":
            pairs = combinations(loops_by_block.pop(), 2)
            ranges += [(first.start(), second.end()) for first, second in pairs]
        elif not token[0].startswith("//"):
            ranges.append((token.start(), token.start()))
            if token[0] in _LOOPS:
                loops_by_block[-1].append(token)
    return ranges
