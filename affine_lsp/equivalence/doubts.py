"""Describes what the prover hands to the search for a difference when it finds no proof."""

from dataclasses import dataclass

from affine_lsp.ir.ops import Op


@dataclass(frozen=True)
class Sample:
    """Holds small sizes at which the proof failed, and the first version may be defined.

    In `values`, `a3` names the integer argument number 3, and `a0_1` the size of axis 1 of
    argument 0. They are only advice on where to look.
    """

    values: dict[str, int]
    cell: tuple[int, ...] | None = None  # This is a cell of the output whose proof failed.


@dataclass(frozen=True)
class Doubt:
    """Says why there is no proof.

    With an `op`, `reason` completes a sentence that starts with that op. Where two values could
    not be shown equal, `output` names what they flow to, and `before` and `after` compute them.
    """

    reason: str
    op: Op | None = None
    before: Op | None = None
    after: Op | None = None
    output: str | None = None
    samples: tuple[Sample, ...] = ()
    barrier: Op | None = None  # This op may touch any memory that others can see.
