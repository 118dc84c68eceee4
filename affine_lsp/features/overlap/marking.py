"""Builds the editor's actions that declare arguments distinct, alone or together with an edit."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from affine_lsp.editing.checking import checked
from affine_lsp.editing.diffing import splices_between
from affine_lsp.editing.noalias import MARK, noalias_splices
from affine_lsp.features.overlap.undeclared import (
    arguments_to_mark,
    functions_in,
    undeclared_in,
    unmarked_arguments,
)
from affine_lsp.features.results import QUICK_FIX, Action
from affine_lsp.features.setting_entries import FlagEntry
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, listed, plain
from affine_lsp.ir.document import Document, editable
from affine_lsp.ir.memory.assumptions import Assumptions
from affine_lsp.ir.memory.declarations import function_taking
from affine_lsp.ir.ops import Op, Value
from affine_lsp.settings import FILE_NAME
from affine_lsp.syntax.spans import Splice, apply_splices

_SETTING = FlagEntry("assume-distinct-arguments")


def _names(arguments: Sequence[Value]) -> str:
    return listed([code(argument.spelling) for argument in arguments])


def caveat(assumptions: Assumptions) -> str:
    """Returns the end of an action's title: what it assumes, and which arguments it marks."""
    arguments = arguments_to_mark(assumptions)
    if not arguments:
        return plain(phrases.assuming(assumptions))
    is_named_pair = len(assumptions.distinct) == 1 and len(arguments) == 2
    marked = "both" if is_named_pair and not assumptions.injective else _names(arguments)
    return plain(f" (assumes {phrases.assumption_text(assumptions)}; marks {marked} {MARK})")


def _with_marks(build: Callable[[], list[Splice]], arguments: Sequence[Value]) -> list[Splice]:
    function = function_taking(arguments[0])
    document = editable(function.scope.document)
    marks, splices = noalias_splices(arguments), build()
    if not splices:
        return []
    if not any(s.start <= mark.end and mark.start <= s.end for s in splices for mark in marks):
        return sorted([*marks, *splices], key=lambda splice: splice[:2])
    # The edit writes the header's line anew, so the marks have to go into its result.
    edited = Document(apply_splices(document.text, splices), document.settings)
    starts = [each.start for each in functions_in(document)]
    twin = functions_in(edited)[starts.index(function.start)]
    marks = noalias_splices(twin.body.arguments[argument.number] for argument in arguments)
    return splices_between(document.text, apply_splices(edited.text, marks))


def resting_on(action: Action, assumptions: Assumptions) -> Action:
    """Returns the action with its assumptions in its title, and declared by its edit.

    Every action whose proof assumes something about arguments goes through here. A batch is only
    titled, since it finds out by itself which marks it needs.
    """
    arguments, build = arguments_to_mark(assumptions), action.splices
    if arguments and not action.batch:
        build = partial(_with_marks, build, arguments)
    title = action.title + caveat(assumptions)
    return replace(action, title=title, splices=build, undeclared=undeclared_in(assumptions))


def declaring_actions(function: Op, answered: Action | None) -> list[Action]:
    """Returns the quick fixes that only declare it. They belong to the diagnostic of `answered`."""
    quick_fix = partial(Action, kind=QUICK_FIX)
    if answered:
        quick_fix = partial(quick_fix, code=answered.code, span=answered.span)
    actions = []
    if arguments := unmarked_arguments(function):
        title = f"Declare that the arguments of {code(function.symbol)} never overlap"
        actions.append(
            quick_fix(
                plain(f"{title}: mark {_names(arguments)} {MARK}"),
                splices=lambda: checked(function.scope.document, noalias_splices(arguments)),
            )
        )
    if arguments or answered:
        title = f"Declare that no arguments ever overlap: set {_SETTING.key} in {FILE_NAME}"
        actions.append(quick_fix(title, setting=_SETTING))
    return actions
