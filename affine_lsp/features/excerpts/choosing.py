"""Chooses the excerpts of a file."""

from collections import Counter
from collections.abc import Mapping

from affine_lsp.features.excerpts import cutting
from affine_lsp.features.excerpts.excerpt import Excerpt
from affine_lsp.features.excerpts.functions import can_have_stretches, function_excerpt
from affine_lsp.features.excerpts.stretches import stretch_excerpts
from affine_lsp.features.quarantine import Quarantine, is_held
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.declarations import argument_buffers
from affine_lsp.ir.memory.write_only import may_be_write_only
from affine_lsp.ir.ops import Op
from affine_lsp.syntax.dumps import is_dump

MIN_LENGTH = 12_000  # A file of fewer characters is soon edited in one piece.


def _needs_whole_file(function: Op) -> bool:
    """Tells whether it has an older spelling, or a limit on its arguments that excerpts lack."""
    if not function.scope.document.text.startswith("func.func", function.start):
        return True
    return any(each.value and may_be_write_only(each.value) for each in argument_buffers(function))


def _functions(document: Document, quarantines: Mapping[int, Quarantine]) -> list[Op]:
    """Returns those that have no error, and a name that nothing else in the file has."""
    if len(document.text) < MIN_LENGTH or is_dump(document.text):
        return []
    bodies = (body for body in document.tree.bodies() if body.is_function)
    functions = list(filter(None, (document.scope(body).owner for body in bodies)))
    names = Counter(function.symbol for function in functions)
    return [
        function
        for function in functions
        if names[function.symbol] == 1 and not is_held(document, quarantines, function.start)
        if not _needs_whole_file(function)
    ]


def long_functions(document: Document, quarantines: Mapping[int, Quarantine]) -> list[Op]:
    """Returns the functions that are worth cutting into stretches."""
    functions = filter(can_have_stretches, _functions(document, quarantines))
    return [
        function for function in functions if len(cutting.nests_of(function)) > cutting.MAX_NESTS
    ]


def function_excerpts(document: Document, quarantines: Mapping[int, Quarantine]) -> list[Excerpt]:
    """Returns one for each function that can have one, if the file has several with loops."""
    functions = [
        function for function in _functions(document, quarantines) if cutting.nests_of(function)
    ]
    return list(filter(None, map(function_excerpt, functions))) if len(functions) > 1 else []


def excerpts_of(document: Document, quarantines: Mapping[int, Quarantine]) -> list[Excerpt]:
    """Returns the stretches of the long functions, and the other functions whole."""
    long = long_functions(document, quarantines)
    cut = {function: stretch_excerpts(function, cutting.best_cuts(function)) for function in long}
    whole = (
        each for each in function_excerpts(document, quarantines) if not cut.get(each.function)
    )
    stretches = (each for excerpts in cut.values() for each in excerpts)
    return sorted([*whole, *stretches], key=lambda excerpt: excerpt.span)
