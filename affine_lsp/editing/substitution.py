"""Makes uses name other values, and renames a value where its name would be misread."""

from collections.abc import Collection, Mapping

from affine_lsp.editing.names import Namer
from affine_lsp.editing.namesakes import is_ambiguous, may_see_values_below
from affine_lsp.ir.ops import Op, Scope, Use, Value
from affine_lsp.syntax.spans import Splice


def _sharing_name(value: Value) -> list[Value]:
    """Returns the value together with the others of its group, as `%r:2` defines one."""
    results = value.op.results if value.op else [value]
    return [each for each in results if each.name == value.name]


def _unambiguous_names(targets: Mapping[Use, Value]) -> dict[Value, str]:
    names: dict[Value, str] = {}
    namers: dict[Scope, Namer] = {}
    for use, value in targets.items():
        if value not in names and may_see_values_below(use.op) and is_ambiguous(value, use.op):
            namer = namers.setdefault(value.scope, Namer(value.scope))
            names |= dict.fromkeys(_sharing_name(value), namer.fresh(value.name))
    return names


def substituted(targets: Mapping[Use, Value], removed: Collection[Op] = ()) -> list[Splice]:
    """Returns the splices that make each use name its target. They leave `removed` alone."""
    targets = {use: value for use, value in targets.items() if use.op not in removed}
    names = _unambiguous_names(targets)
    splices = [Splice(*value.span, name) for value, name in names.items() if not value.member]
    own_uses = {use: value for value in names for use in value.uses if use.op not in removed}
    for use, value in (own_uses | targets).items():
        member = value.spelling.removeprefix(value.name)
        splices.append(Splice(*use.span, names.get(value, value.name) + member))
    return splices
