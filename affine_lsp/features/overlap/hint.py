"""Words the line that tells what was withheld, for which arguments, and how to allow it."""

from collections.abc import Iterable, Sequence

from affine_lsp.editing.noalias import MARK
from affine_lsp.features.results import Undeclared
from affine_lsp.features.wording.prose import code, listed, plain
from affine_lsp.ir.reading.reader import counted

FLAG = "pass --assume-distinct-arguments"
SETTING = "set assume-distinct-arguments"
FIXES = ("fix", "fixes")
OPTIMIZATIONS = ("optimization", "optimizations")
_MAX_NAMED = 6  # The hint names this many arguments of a function.


def _names(groups: Iterable[Sequence[str]]) -> list[str]:
    return [code(name) for name in dict.fromkeys(name for group in groups for name in group)]


def _condition(withheld: Sequence[Undeclared]) -> str:
    """Names the arguments of the first function, and counts the other functions."""
    owners = list(dict.fromkeys((each.function, each.path) for each in withheld))
    function, path = owners[0]
    own = [each for each in withheld if (each.function, each.path) == owners[0]]
    of_function = f"of {code(function)}" + (f" in {path}" if path else "")
    arguments = _names(each.arguments for each in own)
    globals_, strided = _names(each.globals for each in own), _names(each.strided for each in own)
    conditions = []
    if len(arguments) > 1:
        others = f" each other or {listed(globals_)}" if globals_ else ""
        conditions.append(f"{listed(arguments, _MAX_NAMED)} {of_function} never overlap{others}")
    elif arguments:
        conditions.append(f"{arguments[0]} {of_function} never overlaps {listed(globals_)}")
    if strided:
        subject = listed(strided, _MAX_NAMED) + ("" if arguments else f" {of_function}")
        conditions.append(f"the `?` strides of {subject} never repeat an element")
    more = f" (and likewise in {counted(len(owners) - 1, 'more function')})" if owners[1:] else ""
    return ", and ".join(conditions) + more


def _remedy(withheld: Sequence[Undeclared], by_setting: str) -> str:
    by_marks = f"mark the arguments {MARK}"
    if not any(each.strided for each in withheld):
        return f"{by_marks} or {by_setting}"
    if all(each.strided for each in withheld):
        return f"{by_setting} ({MARK} says nothing about strides)"
    return f"{by_setting}, or {by_marks} to allow what does not depend on `?` strides"


def condition_and_remedy(withheld: Sequence[Undeclared], by_setting: str) -> str:
    """Returns the end of a message, after its "if". `by_setting` is `FLAG` or `SETTING`."""
    return plain(f"{_condition(withheld)}; if that holds, {_remedy(withheld, by_setting)}")


def withheld_line(withheld: Sequence[Undeclared], nouns: tuple[str, str]) -> str:
    """`withheld` has an entry for each edit, and `nouns` is `FIXES` or `OPTIMIZATIONS`."""
    singular, plural = nouns
    what = f"{len(withheld)} {plural} that are" if withheld[1:] else f"1 {singular} that is"
    condition, remedy = _condition(withheld), _remedy(withheld, FLAG)
    return plain(f"Withheld {what} safe only if {condition}. If that holds, {remedy}.")
