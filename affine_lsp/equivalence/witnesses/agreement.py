"""Finds the outside functions and the globals that both versions mean the same by."""

import math
from collections import Counter
from collections.abc import Iterator

from affine_lsp.equivalence.interpreter.program import Agreement, has_body
from affine_lsp.equivalence.model.interface import Version
from affine_lsp.ir.constants import has_initializer, is_elided
from affine_lsp.ir.ops import Declaration, Op
from affine_lsp.ir.symbols import is_private

# A pass may turn a call of one of these into an op of `math`, and back.
_LIBM = frozenset(
    f"@{name}{suffix}"
    for name in (*dir(math), "fma", "fmax", "fmin", "round", "roundeven", "rsqrt")
    for suffix in ("", "f")
)
# With one of these attributes a function is no longer just any function.
_PROMISES = (
    "readnone",
    "readonly",
    "writeonly",
    "bufferization.access",
    "memory",
    "noreturn",
    "pure",
)


def reached_ops(version: Version) -> Iterator[Op]:
    """Yields all ops of the function, and of the functions and globals that it names."""
    return (op for user in version.definitions.reached_from(version.function) for op in user.walk())


def _math_ops(version: Version) -> Counter[str]:
    """Counts the ops that may become calls of libm, or may have been such calls."""
    names = (op.name for op in reached_ops(version))
    return Counter(name for name in names if name.startswith("math.") or name == "arith.remf")


def _declaration(op: Op | None) -> Declaration | None:
    return op.data if op and isinstance(op.data, Declaration) else None


def _is_plain_outside_function(op: Op | None) -> bool:
    """In a dump, the declaration may not have been printed."""
    if op is None:
        return True
    text = op.scope.document.text[op.name_span.end : op.end].partition(op.symbol)[2]
    return not has_body(op) and not any(word in text for word in _PROMISES)


def _is_common_callee(name: str, old: Op | None, new: Op | None, is_libm_kept: bool) -> bool:
    first, second = _declaration(old), _declaration(new)
    if first and second and first.type != second.type:
        return False
    is_plain = _is_plain_outside_function(old) and _is_plain_outside_function(new)
    return is_plain and (is_libm_kept or name not in _LIBM)


def _is_common_global(old: Op | None, new: Op | None) -> bool:
    first, second = _declaration(old), _declaration(new)
    if not (old and new and first and second):
        return False
    starts = [(has_initializer(each), is_elided(each)) for each in (old, new)]
    return first.type == second.type and starts[0] == starts[1]


def agreement_of(before: Version, after: Version) -> Agreement:
    calls: list[dict[str, Op]] = [{}, {}]
    globals_: dict[str, None] = {}
    for own, version in zip(calls, (before, after)):
        for op in reached_ops(version):
            if op.name == "func.call":
                own[op.symbol] = op
            elif op.name == "memref.get_global":
                globals_[op.symbol] = None

    def definitions(name: str) -> tuple[Op | None, Op | None]:
        old, new = (each.definitions.resolve(name, each.function) for each in (before, after))
        return old, new

    has_same_math = _math_ops(before) == _math_ops(after)
    callees = {
        name
        for name in calls[0]
        if _is_common_callee(name, *definitions(name), has_same_math and name in calls[1])
    }
    # A function that only the second version declares may be how a pass lowers some op.
    for name in calls[1].keys() - calls[0].keys():
        old, new = definitions(name)
        if old and _is_common_callee(name, old, new, is_libm_kept=False):
            callees.add(name)
    common = {name for name in globals_ if _is_common_global(*definitions(name))}
    public = {name for name in common if not any(is_private(d) for d in definitions(name) if d)}
    return Agreement(frozenset(callees), frozenset(common), frozenset(public))
