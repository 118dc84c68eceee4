"""Says in a sentence why the loop at the cursor is or is not parallel."""

from affine_lsp.features.panel.nest import Nest
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.parallelism import assumption_of, cause_of, once_private
from affine_lsp.features.wording.prose import line_link, plain
from affine_lsp.ir.affine import spelling_of
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.dependences import Dependence
from affine_lsp.polyhedral.analysis.parallelism import Nature, Parallelism
from affine_lsp.polyhedral.analysis.witnesses import Witness
from affine_lsp.polyhedral.budget import budget

_CLAIMS = {
    Nature.PARALLEL: "is parallel",
    Nature.REDUCTION: "is not parallel, but a reduction",
    Nature.SERIAL: "is not parallel",
    Nature.UNKNOWN: "may not be parallel",
}
_ONCE_PRIVATE = {Nature.PARALLEL: "parallel", Nature.REDUCTION: "a reduction"}


def claim_of(loop: Op, parallelism: Parallelism) -> str:
    """Returns the words that follow the loop's name, such as "is not parallel"."""
    if has_trait(loop, Trait.CONCURRENT) and parallelism.dependence:
        verb = "may conflict" if parallelism.nature is Nature.UNKNOWN else "conflict"
        return f"is written as parallel, but its iterations {verb}"
    return _CLAIMS[parallelism.nature]


def _example(lead: Dependence, witness: Witness) -> str:
    """Names only the iterations of the carrying loop. The drawing shows those of inner loops."""
    source, sink = lead.source, lead.sink
    *outer, own = (spelling_of(level.variable) for level in source.domain.levels[: lead.depth])
    cell, earlier = phrases.cell_text(sink, witness.sink), phrases.cell_text(source, witness.source)
    later_verb = "overwrites" if sink.writes else "reads"
    earlier_verb = "wrote" if source.writes else "read"
    alias = f" as {earlier}" if earlier != cell else ""
    held = {name: witness.second[name] for name in outer} | witness.sink.symbols
    when = ", ".join(f"{name} = {value}" for name, value in held.items())
    return (
        f"{f'with {when}, ' if when else ''}iteration {own} = {witness.second[own]} {later_verb} "
        f"{cell} ({line_link(sink.op)}), which iteration {own} = {witness.first[own]} "
        f"{earlier_verb}{alias} ({line_link(source.op)})"
    )


def _evidence(lead: Dependence, witness: Witness | None) -> str:
    with budget():
        if lead.is_certain:
            return _example(lead, witness or lead.witness())
        return f"{phrases.evidence(lead)} (a possible {phrases.ends_text(lead)})"


def reason_of(loop: Op, nest: Nest, witness: Witness | None) -> str:
    """Returns what follows the claim. `witness` is the pair of events that a drawing points out."""
    parallelism = nest.parallelism
    assert parallelism
    if nest.lead:
        reason = _evidence(nest.lead, witness)
    elif value := parallelism.carried_value:
        reason = cause_of(Parallelism(Nature.SERIAL, carried_value=value)) + ", in iter_args"
    else:
        reason = cause_of(parallelism)
    verdict = parallelism.if_private or parallelism
    if parallelism.if_private and (nature := _ONCE_PRIVATE.get(verdict.nature)):
        reason += f". It would be {nature} {once_private(parallelism)}"
    if verdict.nature in _ONCE_PRIVATE and (assumptions := assumption_of(loop)):
        reason += f". This assumes {phrases.assumption_text(assumptions)}"
    return plain(reason) + "."
