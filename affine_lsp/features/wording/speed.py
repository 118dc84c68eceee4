"""Words why the cost model expects a change to gain or lose."""

from affine_lsp.transforms.cost.bodies import Limit
from affine_lsp.transforms.cost.comparison import Comparison

_LOSSES = {
    Limit.GUARD: "a guard stops vectorization",
    Limit.CALL: "a call stops vectorization",
    Limit.RECURRENCE: "a recurrence stops vectorization",
    Limit.OVERLAP: "a dependence stops vectorization",
    Limit.STRIDE: "the inner loop jumps between rows",
    Limit.LENGTH: "the inner loop is too short to vectorize",
}
_GAINS = {
    Limit.GUARD: "the innermost loop vectorizes, free of any guard",
    Limit.RECURRENCE: "the innermost loop no longer waits on one chain of results",
    Limit.OVERLAP: "the innermost loop vectorizes, free of any dependence",
    Limit.STRIDE: "the innermost loop walks along rows",
    Limit.LENGTH: "the innermost loop is long enough to vectorize",
}
_NOTABLE = 0.15  # A cause is named if it gives this share of all that is gained.


def loss_text(speed: Comparison) -> str:
    if speed.loses_in_memory:
        return "more cache misses"
    return _LOSSES[speed.new_limit] if speed.new_limit else "more ops run"


def gain_text(speed: Comparison) -> str:
    before, after, reasons = speed.before, speed.after, []
    notable = _NOTABLE * (before.cycles - after.cycles)
    if before.compute - after.compute > notable:
        eased = speed.eased_limit
        if eased is not Limit.RECURRENCE and after.cycles_under(eased) > after.compute / 2:
            eased = None  # The loop is faster, but is still held back in the same way.
        reasons.append(
            (eased and _GAINS.get(eased)) or "values stay in registers between their uses"
        )
    if before.memory - after.memory > notable:
        reasons.append("fewer cache lines move")
    return ", and ".join(reasons)
