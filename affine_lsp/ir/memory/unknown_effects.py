"""Finds, from the text alone, the units that may touch memory that they do not name."""

import re

from affine_lsp.ir.op_table import OPS, Effect, Trait
from affine_lsp.syntax.lexemes import COMMENT
from affine_lsp.syntax.tree import Unit

_TAME = {
    name
    for name, facts in OPS.items()
    if facts.effect not in (Effect.CALL, Effect.DMA, Effect.UNKNOWN)
    and not facts.traits & (Trait.SYNCHRONIZES | Trait.MAY_BE_ASYNCHRONOUS | Trait.HIDES_FLOW)
}
_TAME_WORDS = frozenset(
    """to step iter_args else memref vector affine_map affine_set strided offset sizes strides
    index symbol floordiv ceildiv mod min max alignment dense true false return eq ne slt sle sgt
    sge ult ule ugt uge oeq ogt oge olt ole one une reduce into by""".split()
).union(_TAME)
_find_words = re.compile(r'[\s"{},:)\]>\x00\ufeff]([A-Za-z_][\w$.]*+)', re.ASCII).findall
# In the generic form an op may have any name, such as a tame word or one that is no word at all.
_find_generic_names = re.compile(rf'"([^"\n]*)"(?:\s|{COMMENT})*\(').findall
_is_typelike = re.compile(r"[dsif]\d+|bf16").fullmatch
_holds_memrefs = re.compile(r"memref\s*<[^>]*(?:memref|!)").search
# An `scf.for` that counts in such a type is opaque, and so hides which buffers it carries.
_has_odd_counter_type = re.compile(r"\bi(?:1|6[5-9]|[7-9]\d|\d{3,})\b").search
_without_comments = re.compile(COMMENT).sub


def has_unknown_effects(text: str, unit: Unit) -> bool:
    """Returns False only if every word of the unit is known to be harmless."""
    code = text[unit.start : unit.end]
    if "//" in code and '"' not in code:
        code = _without_comments("", code)
    if "scf.for" in code and "memref" in code and _has_odd_counter_type(code):
        return True
    if '"' in code and not _TAME.issuperset(_find_generic_names(code)):
        return True
    strange = set(_find_words(" " + code.replace("=", "= "))) - _TAME_WORDS
    return not all(map(_is_typelike, strange)) or bool(_holds_memrefs(code)) or "!" in code
