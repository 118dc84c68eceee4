"""What an `@name` refers to, and where it is used."""

import re
from collections.abc import Iterator, Sequence

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.op_table import is_function_like, is_known
from affine_lsp.ir.ops import Declaration, Op, Scope
from affine_lsp.ir.types import Signature
from affine_lsp.syntax.lexemes import COMMENT, STRING, SYMBOL, symbol_name
from affine_lsp.syntax.tree import Unit

_SYMBOL = re.compile(SYMBOL)
_REFERENCE = re.compile(rf"(::)?({SYMBOL})|{STRING}|{COMMENT}")
DEFINER_OF = {"func.call": "func.func", "memref.get_global": "memref.global"}
_REFERRING = re.compile("call|launch|invoke|include|instance")


def is_function(op: Op) -> bool:
    """Of the `func` dialect; `is_function_like` takes those of others too."""
    return op.name == "func.func"


def is_global(op: Op) -> bool:
    return op.name == "memref.global"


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
    mentions = section.memo.look_up(_mentions, section, entry=(section, name))
    return list(mentions.get(name, ()))


def _ops_mentioning(definition: Op) -> Iterator[Op]:
    for unit in units_mentioning_symbol(definition.scope.section, definition.symbol):
        if top := definition.scope.document.op(unit):
            yield from [top] if unit.inner else top.walk()


@memoized
def symbol_users(definition: Op) -> Sequence[Op]:
    """The ops that call, read or otherwise name a function or a global as their own symbol."""
    name = definition.symbol
    return [
        op
        for op in _ops_mentioning(definition)
        if op.symbol == name
        and op is not definition
        and not op.unit.inner
        and resolve_symbol(name, op) is definition
    ]


def is_direct_use(user: Op, definition: Op) -> bool:
    """Whether it is a call of a function, or a `get_global` of a global."""
    return DEFINER_OF.get(user.name) == definition.name


def direct_target(user: Op) -> Op | None:
    """The function of a call, or the global of a `get_global`, if that can be read."""
    target = resolve_symbol(user.symbol, user) if user.name in DEFINER_OF else None
    return target if target and is_direct_use(user, target) and not target.is_broken else None


def references_in(op: Op) -> list[tuple[str, bool]]:
    """The symbols that the op names besides its own, each flagged if it follows a `::`."""
    text = op.scope.document.text
    if not op.unit.inner and text.find("@", *op.span) < 0:
        return []
    found = (match for span in op.header_spans() for match in _REFERENCE.finditer(text, *span))
    references = [(symbol_name(match[2]), bool(match[1])) for match in found if match[2]]
    has_own = op.name in DEFINER_OF or op.name in DEFINER_OF.values()
    if has_own and (op.symbol, False) in references:
        references.remove((op.symbol, False))
    return references


@memoized
def indirect_users(definition: Op) -> Sequence[Op]:
    """The ops that name it in any other way than a direct use, such as `func.constant`."""
    name, users = definition.symbol, []
    for op in _ops_mentioning(definition):
        paths = [is_nested for other, is_nested in references_in(op) if other == name]
        if any(paths) or (paths and resolve_symbol(name, op) is definition):
            users.append(op)
    return users
