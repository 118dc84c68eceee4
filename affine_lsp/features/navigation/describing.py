"""Words the hover of a name: a value's type, an alias's expansion, a symbol's signature."""

from affine_lsp.features.navigation.names import name_at
from affine_lsp.features.navigation.roles import NameRole, role_of
from affine_lsp.features.navigation.targets import target_of
from affine_lsp.features.results import Hover
from affine_lsp.features.wording.prose import code, line_link, size_text
from affine_lsp.ir.attributes.literals import BadAttribute
from affine_lsp.ir.constants import index_constant
from affine_lsp.ir.document import Document
from affine_lsp.ir.op_table import is_function_like
from affine_lsp.ir.ops import Block, Declaration, Op, Value
from affine_lsp.ir.symbols import is_function
from affine_lsp.ir.types import MemRef, Signature, Type
from affine_lsp.syntax.tree import Unit


def describe_at(document: Document, offset: int) -> Hover | None:
    name = name_at(document.tree.text, offset)
    target = target_of(document, name) if name else None
    if name is None or target is None:
        return None
    subject = target.subject
    if isinstance(subject, Value):
        text = _value(subject)
    elif isinstance(subject, Op):
        text = _symbol(subject)
    elif isinstance(subject, Block):
        text = _block(subject)
    else:
        text = _alias(document, subject)
    return Hover(name.span, text)


def type_text(kind: Type) -> str:
    if not isinstance(kind, Signature):
        return kind.text
    inputs, outputs = (", ".join(map(type_text, part)) for part in (kind.inputs, kind.outputs))
    return f"({inputs}) -> {outputs if len(kind.outputs) == 1 else f'({outputs})'}"


def _typed(value: Value) -> str:
    return f"{value.spelling} : {type_text(value.type)}" if value.type else value.spelling


def _value(value: Value) -> str:
    sentences = [f"{_origin(value)} on {line_link(value)}."]
    kind = value.type
    if (number := index_constant(value)) is not None:
        sentences.append(f"Its value is {number}.")
    if role_of(value) is NameRole.SYMBOL:
        sentences.append("Affine ops may use it as a symbol.")
    if isinstance(kind, MemRef) and kind.cells is not None and kind.cells < 2**64:
        size = f" ({size_text(kind.bytes)})" if kind.cells and kind.bytes else ""
        sentences.append(f"It has {kind.cells:,} element{'s' * (kind.cells != 1)}{size}.")
    return f"{code(_typed(value))}\n\n{' '.join(sentences)}"


def _origin(value: Value) -> str:
    block = value.block
    if block is None:
        return f"Result of {code(value.op.name)}" if value.op and value.op.name else "Defined"
    owner = block.parent
    if owner is None or block is not block.region.blocks[0]:
        return f"Argument {value.number + 1} of {code(block.label)}"
    if is_function_like(owner):
        return f"Argument {value.number + 1} of {code(owner.symbol)}"
    if role_of(value) is NameRole.INDUCTION_VARIABLE:
        return f"Induction variable of {code(owner.name)}"
    return f"Bound by {code(owner.name)}"


def _symbol(op: Op) -> str:
    kind = f" : {type_text(op.data.type)}" if isinstance(op.data, Declaration) else ""
    is_declared = is_function(op) and not any(block.terminator for block in op.blocks())
    verb = "Declared, without a body," if is_declared else "Defined"
    return f"{code(op.symbol + kind)}\n\n{verb} by {code(op.name)} on {line_link(op)}."


def _block(block: Block) -> str:
    arguments = ", ".join(map(_typed, block.arguments))
    return code(f"{block.label}({arguments})" if arguments else block.label)


def _alias(document: Document, unit: Unit) -> str:
    try:
        expansion = document.scope(unit.body).attributes.expand(unit.name)
    except BadAttribute:
        return code(document.text[unit.start : unit.end])
    return code(f"{unit.name} = {expansion}")
