"""The answers to whether two functions compute the same, as plain data."""

from dataclasses import dataclass

from affine_lsp.equivalence.doubts import Doubt
from affine_lsp.equivalence.witnesses.results import Different, NoDifference
from affine_lsp.ir.memory.domains import Cases


@dataclass(frozen=True)
class Equivalent:
    is_same_text: bool = False
    assumes_distinct_arguments: bool = False
    assumes_no_overflow: bool = False
    bounds: Cases | None = None  # on the arguments, if only some keep the first version in bounds


@dataclass(frozen=True)
class Unknown:
    """There is no proof, and the runs have shown no difference."""

    doubt: Doubt
    runs: NoDifference


Outcome = Equivalent | Different | Unknown
