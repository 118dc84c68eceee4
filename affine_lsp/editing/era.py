"""Tells which version of MLIR a file is spelled for, so that an edit can add ops in kind."""

import re
from dataclasses import dataclass

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.ops import Op, Scope
from affine_lsp.syntax.lexemes import COMMENT, STRING

_SAMPLE = 200_000  # This many characters are enough to date a file.
_BARE_MEMORY = re.compile(r"(?<![\w.@%#$-])(?:alloca?\s*\(|(?:dealloc|dim|load|store)\s+%)")
_BARE_ARITHMETIC = re.compile(r"=\s*(?:constant|addf|addi|mulf|muli|subf|index_cast)\s")
_STANDARD_OP = re.compile(r'"?\bstd\.(\w+)"?')  # It is the long spelling of a bare name.
_BARE_MAP = re.compile(
    r"(?:(?<![<\w])\(d\d+(?:,\s*d\d+)*\)|#\w+\s*=\s*\([\w\s,]*\))\s*(?:\[[^]]*\]\s*)?(?:->|:)"
)
_SINCE_2020 = re.compile(r"affine_(?:map|set)|\b(?:memref|arith|scf|cf|math)\.[a-z]")
_SINCE_2022 = re.compile(r"\bfunc\.(?:func|call|return)\b")
_NOT_CODE = re.compile(rf'("[\w.]+"(?=\s*\())|{STRING}|{COMMENT}')  # A generic op's name stays.


@dataclass(frozen=True)
class Era:
    """Holds the spellings of one period of MLIR."""

    bare_dialects: frozenset[str]  # Their ops were still part of `std`, and had no prefix.
    bare_maps: bool  # A map had no `affine_map<>` around it.

    @property
    def is_before_2020(self) -> bool:
        """Tells whether MLIR had no `affine.parallel`, `affine.max` or `iter_args` yet."""
        return self.bare_maps

    def spell(self, name: str) -> str:
        """Returns the name that an op of today had then."""
        dialect, _, word = name.partition(".")
        return word if dialect in self.bare_dialects else name


def era_of(op: Op) -> Era:
    return _era(op.scope.section)


@memoized
def _era(section: Scope) -> Era:
    """Dates a section of the file by the spellings that its first part uses."""
    body = section.body
    sample = body.tree.text[body.start : min(body.end, body.start + _SAMPLE)]
    if _SINCE_2022.search(code := _NOT_CODE.sub(r"\1", sample)):
        return Era(frozenset(), bare_maps=False)
    bare_maps = not _SINCE_2020.search(code) and bool(_BARE_MAP.search(code))
    code = _STANDARD_OP.sub(r"\1 ", code)
    dialects = set()
    if "memref." not in code and (bare_maps or _BARE_MEMORY.search(code)):
        dialects.add("memref")
    if "arith." not in code and (dialects or _BARE_ARITHMETIC.search(code)):
        dialects.add("arith")
    return Era(frozenset(dialects), bare_maps)
