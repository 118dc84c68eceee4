"""Describes the answers to whether two functions compute the same, as plain data."""

from dataclasses import dataclass

from affine_lsp.equivalence.doubts import Doubt
from affine_lsp.equivalence.witnesses.results import Different, NoDifference
from affine_lsp.ir.memory.domains import Cases


@dataclass(frozen=True)
class Equivalent:
    """There is a proof. The fields say what it assumes."""

    is_same_text: bool = False
    assumes_distinct_arguments: bool = False
    assumes_no_overflow: bool = False
    assumes_elided_unchanged: bool = False
    fills_undefined: bool = False  # The first version loads what nothing has written.
    # If only some inputs keep the first version defined, these say which, where that is simple.
    bounds: Cases | None = None
    is_only_about_bounds: bool = True  # Nothing else makes the first version undefined.
    conditions: tuple[str, ...] = ()  # The user has given these.
    signature_changes: tuple[str, ...] = ()


@dataclass(frozen=True)
class DifferentIfNegative:
    """Only a negative integer has shown a difference. `otherwise` is the proof for the rest."""

    difference: Different
    otherwise: Equivalent | None


@dataclass(frozen=True)
class Undecided:
    """There is no proof, and the runs have shown no difference."""

    doubt: Doubt
    runs: NoDifference


Outcome = Equivalent | Different | DifferentIfNegative | Undecided
