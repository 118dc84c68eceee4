"""Finds what an `@name` refers to, by MLIR's scoping rules, and which ops name a symbol.

A reference is looked up in the symbol table nearest to its user, and never further out. Each later
part of `@outer::@inner` is looked up in the table that the part before it names.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from affine_lsp.ir.attributes.literals import BadAttribute
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.op_table import is_function_like, is_known
from affine_lsp.ir.ops import Declaration, Op, Scope
from affine_lsp.ir.types import Signature
from affine_lsp.syntax.dumps import dump_header
from affine_lsp.syntax.lexemes import (
    COMMENT,
    STRING,
    SUFFIX,
    SYMBOL,
    SYMBOL_PATH,
    VALUE,
    find_aliases,
    symbol_name,
    symbol_reference,
)
from affine_lsp.syntax.statements import Kind
from affine_lsp.syntax.tree import Unit

SymbolPath = tuple[str, ...]

DEFINER_OF = {"func.call": "func.func", "memref.get_global": "memref.global"}
_SYMBOL = re.compile(SYMBOL)
_REFERENCE = re.compile(rf"({SYMBOL_PATH})|{VALUE}(?:#[0-9]+)?|([#!]{SUFFIX})|{STRING}|{COMMENT}")
_weak_linkage = re.compile(
    r'llvm\.linkage"?\s*=(?!\s*#llvm\.linkage<"?(?:private|internal|external|\w+_odr)\b)'
).search
_REFERRING = re.compile("call|launch|invoke|include|instance")


def is_function(op: Op) -> bool:
    """Takes only those of the `func` dialect. `is_function_like` takes those of others too."""
    return op.name == "func.func"


def is_global(op: Op) -> bool:
    return op.name == "memref.global"


def function_of(op: Op) -> Op | None:
    return next((parent for parent in op.ancestors() if is_function_like(parent)), None)


def signature_of(function: Op | None) -> Signature | None:
    data = function.data if function else None
    return data.type if isinstance(data, Declaration) and isinstance(data.type, Signature) else None


def is_private(definition: Op) -> bool:
    """Tells whether nothing outside its own symbol table may name the function or the global."""
    return isinstance(definition.data, Declaration) and definition.data.is_private


def is_interposable(function: Op) -> bool:
    """Tells whether the linker may put another body in its place, as it does for a weak symbol."""
    text = function.scope.document.text
    return any(_weak_linkage(text, *span) for span in function.header_spans())


def is_dumped_without_module(op: Op) -> bool:
    """A pass on a function prints only that, without its callers and the symbols that it uses."""
    is_in_module = any(parent.name == "builtin.module" for parent in op.ancestors())
    return not is_in_module and dump_header(op.scope.section.body) is not None


def defines_symbol(op: Op) -> bool:
    """Tells whether `op.symbol` is the op's own name. For an unknown op, a guess from its shape."""
    if not op.symbol or op.results:
        return False
    if is_known(op.name):
        return op.name in ("func.func", "builtin.module", "memref.global")
    if op.is_generic or is_function_like(op):  # The symbol of a generic op is its `sym_name`.
        return True
    return not _REFERRING.search(op.name) and function_of(op) is None


def _is_table(op: Op) -> bool:
    """Tells whether it certainly is a symbol table. Any other unknown op may be one."""
    return op.name.endswith(".module")


def _is_certain(definition: Op) -> bool:
    """An unknown op that only mentions a symbol can look like its definition, as an export does."""
    return is_known(definition.name) or is_function_like(definition) or bool(definition.regions)


def _preferred(candidates: Sequence[Op]) -> Op | None:
    return next(filter(_is_certain, candidates), candidates[0] if candidates else None)


@memoized
def _symbols_inside(op: Op) -> dict[str, list[Op]]:
    """Finds them in an op whose regions are part of its own unit."""
    table: dict[str, list[Op]] = {}
    for inner in (inner for block in op.blocks() for inner in block.ops):
        if defines_symbol(inner):
            table.setdefault(inner.symbol, []).append(inner)
    return table


def _in_scope(name: str, scope: Scope) -> Op | None:
    return _preferred(list(filter(None, map(scope.op, scope.symbols.get(name, ())))))


def _in_table(name: str, table: Op) -> Op | None:
    if table.unit.inner:
        return _in_scope(name, table.scope.document.scope(table.unit.inner))
    return _preferred(_symbols_inside(table).get(name, ()))


def _nearest(name: str, user: Op) -> Op | None:
    for parent in user.ancestors():
        if parent.unit is not user.unit:
            break
        if _is_table(parent):
            return _in_table(name, parent)
        if not is_known(parent.name) and (found := _in_table(name, parent)):
            return found
    scope = user.scope.parent if user.scope.body.is_function else user.scope
    return _in_scope(name, scope) if scope else None


def parts_of(reference: str) -> SymbolPath:
    first, *others = reference.split("::@")
    return (first, *(f"@{name}" for name in others))


def resolve_symbol(reference: str, user: Op) -> Op | None:
    """Returns the op that `@name`, or `@outer::@inner`, means where `user` stands."""
    found = _nearest(reference, user)
    if found or "::@" not in reference:  # A quoted name may hold the separator.
        return found
    first, *others = parts_of(reference)
    found = _nearest(first, user)
    for name in others:
        found = found and _in_table(name, found)
    return found


def path_of(definition: Op) -> SymbolPath:
    """Returns its name after those of the tables around it.

    A module without a name adds nothing.
    """
    around = (op.symbol for op in definition.ancestors() if defines_symbol(op))
    return (*reversed(list(around)), definition.symbol)


def _definitions_under(ops: Sequence[Op]) -> Iterator[Op]:
    for op in ops:
        if is_function_like(op) or is_global(op):
            yield from [op] if op.symbol else []
        else:
            yield from _definitions_under([inner for block in op.blocks() for inner in block.ops])


@memoized
def definitions_in(section: Scope) -> dict[SymbolPath, list[Op]]:
    """Returns all functions and globals.

    Modules without names can give several of them one path.
    """
    found: dict[SymbolPath, list[Op]] = {}
    for op in _definitions_under([op for block in section.region.blocks for op in block.ops]):
        found.setdefault(path_of(op), []).append(op)
    return found


@memoized
def _mentions(section: Scope) -> dict[str, dict[Unit, None]]:
    section.memo.read((section, "@"))
    tree, mentions = section.body.tree, dict[str, dict[Unit, None]]()
    for found in _SYMBOL.finditer(tree.text, section.body.start, section.body.end):
        if unit := tree.unit_at(found.start()):
            mentions.setdefault(symbol_name(found[0]), {})[unit] = None
    return mentions


@memoized
def _alias_mentions(section: Scope) -> dict[str, dict[Unit, None]]:
    """Any edit can add the use of an alias. Only an alias that holds a symbol leads here."""
    text, mentions = section.body.tree.text, dict[str, dict[Unit, None]]()
    for body in section.body.walk():
        section.memo.read(section.document.scope(body))
        for unit in body.units:
            inner = unit.inner
            code = text[unit.start : inner.start if inner else unit.end]
            code += text[inner.end : unit.end] if inner else ""
            for name in find_aliases(code):
                mentions.setdefault(name, {})[unit] = None
    return mentions


def units_mentioning_symbol(section: Scope, name: str) -> list[Unit]:
    """Returns those that hold the name, or an alias that leads to it."""
    mentions = section.memo.look_up(_mentions, section, entry=(section, name))
    units = list(mentions.get(name, ()))
    for unit in units:
        if unit.kind is Kind.ALIAS:
            users = _alias_mentions(section).get(unit.name, ())
            units += [user for user in users if user not in units]
    return units


def _ops_mentioning(definition: Op) -> Iterator[Op]:
    for unit in units_mentioning_symbol(definition.scope.section, definition.symbol):
        if top := definition.scope.document.op(unit):
            yield from [top] if unit.inner else top.walk()


@memoized
def symbol_users(definition: Op) -> Sequence[Op]:
    """Returns the ops that call, read or otherwise name a function or a global as their symbol."""
    name = definition.symbol
    return [
        op
        for op in _ops_mentioning(definition)
        if op.symbol.endswith(name)
        and op is not definition
        and not op.unit.inner
        and resolve_symbol(op.symbol, op) is definition
    ]


def is_direct_use(user: Op, definition: Op) -> bool:
    """Tells whether it is a call of a function, or a `get_global` of a global."""
    return DEFINER_OF.get(user.name) == definition.name


def direct_target(user: Op) -> Op | None:
    """Returns the function of a call, or the global of a `get_global`, if that can be read."""
    target = resolve_symbol(user.symbol, user) if user.name in DEFINER_OF else None
    return target if target and is_direct_use(user, target) and not target.is_broken else None


def _references_in_text(text: str, op: Op, seen: set[str]) -> Iterator[str]:
    for found in _REFERENCE.finditer(text) if "@" in text or "#" in text or "!" in text else ():
        if found[1]:
            yield symbol_reference(found[1])
        elif (alias := found[2]) and alias not in seen:
            seen.add(alias)
            with suppress(BadAttribute):
                if (value := op.scope.attributes.expand(alias)) != alias:
                    yield from _references_in_text(value, op, seen)


def references_in(op: Op) -> list[str]:
    """Returns the references in the op's own text and in its aliases, apart from its own symbol."""
    text, seen = op.scope.document.text, set[str]()
    spans = op.header_spans()
    references = [
        each for start, end in spans for each in _references_in_text(text[start:end], op, seen)
    ]
    is_own = op.name in DEFINER_OF or (defines_symbol(op) and not op.is_generic)
    if is_own and op.symbol in references and (is_known(op.name) or is_function_like(op)):
        references.remove(op.symbol)
    return references


def _may_mean(reference: str, user: Op, definition: Op) -> bool:
    """An op that is not understood may look a reference up in any table, if MLIR's rule fails."""
    if definition.symbol not in (reference, parts_of(reference)[-1]):
        return False
    found = resolve_symbol(reference, user)
    return found is None or found is definition or not _is_certain(found)


@memoized
def indirect_users(definition: Op) -> Sequence[Op]:
    """Returns the ops that may name it other than by a direct use, such as `func.constant`."""
    return [
        op
        for op in _ops_mentioning(definition)
        if any(_may_mean(reference, op, definition) for reference in references_in(op))
    ]
