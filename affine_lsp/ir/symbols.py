"""What an `@name` refers to, and where it is used."""

import re

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.op_table import is_function_like, is_known
from affine_lsp.ir.ops import Declaration, Op, Scope
from affine_lsp.ir.types import Signature
from affine_lsp.syntax.lexemes import SYMBOL, symbol_name
from affine_lsp.syntax.tree import Unit

_SYMBOL = re.compile(SYMBOL)
_REFERRING = re.compile("call|launch|invoke|include|instance")


def function_of(op: Op) -> Op | None:
    return next((parent for parent in op.ancestors() if is_function_like(parent)), None)


def signature_of(function: Op | None) -> Signature | None:
    data = function.data if function else None
    return data.type if isinstance(data, Declaration) and isinstance(data.type, Signature) else None


def defines_symbol(op: Op) -> bool:
    """Whether `op.symbol` is the op's own name. For an unknown op, a guess from its shape."""
    if not op.symbol or op.results:
        return False
    if is_known(op.name):
        return op.name in ("func.func", "builtin.module", "memref.global")
    if op.is_generic or is_function_like(op):  # the symbol of a generic op is its `sym_name`
        return True
    return not _REFERRING.search(op.name) and function_of(op) is None


def resolve_symbol(name: str, user: Op) -> Op | None:
    """The op that defines `name` in the module nearest to `user`."""
    for parent in user.ancestors():
        if parent.unit is not user.unit:
            break
        if parent.name == "builtin.module" or not is_known(parent.name):
            for block in parent.blocks():
                for op in block.ops:
                    if op.symbol == name and defines_symbol(op):
                        return op
    scope = user.scope.parent if user.scope.body.is_function else user.scope
    units = scope.symbols.get(name) if scope else None
    return scope.op(units[0]) if scope and units else None


@memoized
def _mentions(section: Scope) -> dict[str, dict[Unit, None]]:
    section.memo.read((section, "@"))
    tree, mentions = section.body.tree, dict[str, dict[Unit, None]]()
    for found in _SYMBOL.finditer(tree.text, section.body.start, section.body.end):
        if unit := tree.unit_at(found.start()):
            mentions.setdefault(symbol_name(found[0]), {})[unit] = None
    return mentions


def units_mentioning_symbol(section: Scope, name: str) -> list[Unit]:
    return list(_mentions(section).get(name, ()))


def symbol_users(definition: Op) -> list[Op]:
    """The ops that call, read or otherwise name a function or a global as their own symbol."""
    users = []
    for unit in units_mentioning_symbol(definition.scope.section, definition.symbol):
        top = None if unit.inner else definition.scope.document.op(unit)
        for op in top.walk() if top else ():
            if op.symbol == definition.symbol and op is not definition:
                users += [op] if resolve_symbol(op.symbol, op) is definition else []
    return users
