"""Reads the meaning of some ops that have no rule in the grammar, from their tokens.

Text in a spelling that is not understood gives no meaning, and no error.
"""

import re
from collections.abc import Callable
from itertools import accumulate, dropwhile

from affine_lsp.ir.affine import AffineMap, Expr, constant
from affine_lsp.ir.attributes.expressions import read_integer, read_map
from affine_lsp.ir.attributes.literals import BadAttribute
from affine_lsp.ir.ops import (
    Data,
    LoopData,
    LoopDim,
    Op,
    Outputs,
    Permutation,
    Reassociation,
    Switch,
)
from affine_lsp.syntax.lexemes import without_comments
from affine_lsp.syntax.tokens import Tokens

_NUMBER = r"[0-9]{1,18}(?::i64)?"
_GROUP = rf"\[{_NUMBER}(?:,{_NUMBER})*\]"
_are_groups = re.compile(rf"\[(?:{_GROUP}(?:,{_GROUP})*)?\]").fullmatch


def loose_data(op: Op, text: str, tokens: Tokens) -> Data | None:
    read = _outputs if op.name.startswith("linalg.") else _READERS.get(op.name)
    if read is None or not op.uses:
        return None
    # A keyword stands for itself.
    kinds = [text[start:end] if kind == "ID" else kind for kind, start, end in zip(*tokens)]
    try:
        return read(op, text, tokens._replace(kinds=kinds))
    except BadAttribute:
        return None


def parallel_loop_of(op: Op) -> LoopData | None:
    """Reads an `scf.parallel` in either form, once its body has been read.

    Its last operands start its reductions. No iteration sees them, so they are no `inits`.
    """
    counters = [value for block in op.blocks() for value in block.arguments]
    rank, exprs = len(counters), [use.value.expr for use in op.uses]
    if not rank or len(list(op.blocks())) != 1 or len(exprs) != 3 * rank + len(op.result_types):
        return None
    columns = zip(counters, exprs, exprs[rank:], exprs[2 * rank :])
    return LoopData(
        tuple(LoopDim(value, (low,), (high,), step) for value, low, high, step in columns)
    )


def read_groups(text: str) -> tuple[tuple[int, ...], ...] | None:
    """Reads a list such as `[[0, 1], [2]]`."""
    code = "".join(without_comments(text).split())
    if not _are_groups(code):
        return None
    groups = re.findall(_GROUP, code.replace(":i64", ""))
    return tuple(tuple(map(int, group[1:-1].split(","))) for group in groups)


def permutation_of(affine: AffineMap) -> Permutation | None:
    axes = tuple(a for result in affine.results if isinstance(a := result.as_variable, int))
    is_whole = len(axes) == len(affine.results) and sorted(axes) == list(range(affine.dims))
    return Permutation(axes) if is_whole else None


def _groups_text(text: str, tokens: Tokens) -> str:
    depths = accumulate((kind == "[") - (kind == "]") for kind in tokens.kinds[1:])
    ends = (end for depth, end in zip(depths, tokens.ends[1:]) if not depth)
    return text[tokens.ends[0] : next(ends, 0)].strip()


def _reassociation(op: Op, text: str, tokens: Tokens) -> Reassociation | None:
    groups = read_groups(op.scope.attributes.expand(_groups_text(text, tokens)))
    if groups is None:
        return None
    operands, sizes = iter(op.uses[1:]), list[Expr]()
    for kind, start, end in dropwhile(lambda token: token[0] != "output_shape", zip(*tokens)):
        if kind == "VALUE":
            sizes.append(next(operands).value.expr)
        elif kind == "INT":
            sizes.append(constant(read_integer(text[start:end])))
        elif kind == "]":
            break
    return Reassociation(groups, tuple(sizes))


def _permutation(_op: Op, text: str, tokens: Tokens) -> Permutation | None:
    ends = (start for kind, start in zip(tokens.kinds, tokens.starts) if kind in ("DICT", ":"))
    return permutation_of(read_map(text[tokens.ends[0] : next(ends, 0)].strip(), "MAP"))


def _switch(_op: Op, text: str, tokens: Tokens) -> Switch | None:
    cases: list[int | None] = []
    label = None
    for kind, start, end in zip(*tokens):
        if kind in ("case", "default"):
            label = kind, end
        elif kind == "REGION":
            if label is None:
                return None
            number = without_comments(text[label[1] : start]).strip()
            if label[0] == "case" and not re.fullmatch(r"-?[0-9]+", number):
                return None
            cases.append(read_integer(number) if label[0] == "case" else None)
            label = None
    return Switch(tuple(cases)) if label is None and cases.count(None) == 1 else None


def _outputs(op: Op, _text: str, tokens: Tokens) -> Outputs | None:
    if "outs" not in tokens.kinds:
        return None
    start = tokens.starts[tokens.kinds.index("outs")]
    return Outputs(sum(use.span.start < start for use in op.uses))


_READERS: dict[str, Callable[[Op, str, Tokens], Data | None]] = {
    "memref.expand_shape": _reassociation,
    "memref.collapse_shape": _reassociation,
    "memref.transpose": _permutation,
    "scf.index_switch": _switch,
}
