"""Puts a loop's parallelism into words."""

from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link, listed, plain
from affine_lsp.features.wording.violations import subject
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.assumptions import Assumptions, assumptions_between
from affine_lsp.ir.ops import Op, Value
from affine_lsp.polyhedral.analysis.parallelism import Nature, Parallelism
from affine_lsp.polyhedral.budget import budget

_ALL = 64  # A list that is cut short would hide an accumulator.


def scratch_names(parallelism: Parallelism) -> str:
    return listed([code(each.accesses[0].name) for each in parallelism.scratch])


def once_private(parallelism: Parallelism) -> str:
    return f"once {scratch_names(parallelism)} {'are' if parallelism.scratch[1:] else 'is'} private"


def label_of(parallelism: Parallelism) -> str | None:
    """Returns the few words of an inlay hint, or None if nothing is known."""
    nature, dependence = parallelism.nature, parallelism.dependence
    if freed := parallelism.if_private:
        label = label_of(freed)
        return label and plain(f"{label} {once_private(parallelism)}")
    if nature in (Nature.PARALLEL, Nature.REDUCTION):
        return nature.name.lower()
    if value := parallelism.carried_value:
        return plain(f"carries {code(value.name)}")
    if dependence is None:
        return "may stop early" if parallelism.early_exit else None
    if nature is Nature.UNKNOWN:
        named = next((a for a in (dependence.sink, dependence.source) if a.memref), None)
        return plain(f"may carry {code(named.name) if named else 'side effects'}")
    with budget():
        distance = phrases.carried_distance(dependence)
    return plain(f"carries {code(dependence.sink.name)}, distance {distance}")


def _accumulator(total: Access | Value) -> str:
    if isinstance(total, Value):
        return code(total.name)
    return f"{phrases.reference(total)} ({line_link(total.op)})"


def _scratch_text(parallelism: Parallelism) -> str:
    is_one = len(parallelism.scratch) == 1
    text = f"each iteration writes a cell of {'it' if is_one else 'them'} before it reads that cell"
    live = [code(each.accesses[0].name) for each in parallelism.scratch if each.is_live_out]
    if live:
        left = "it" if is_one else listed(live)
        text += f"; what the loop leaves in {left} may be read later, and would have to be kept"
    return text


def cause_of(parallelism: Parallelism) -> str:
    """Says why the iterations are not independent, or that they are."""
    dependence, value = parallelism.dependence, parallelism.carried_value
    if freed := parallelism.if_private:
        rest = "" if freed.nature is Nature.PARALLEL else f"; otherwise, {cause_of(freed)}"
        return _scratch_text(parallelism) + rest
    if parallelism.nature is Nature.PARALLEL:
        return "no iteration touches a cell that another writes"
    if parallelism.nature is Nature.REDUCTION:
        totals = listed(list(map(_accumulator, parallelism.accumulators)), _ALL)
        return f"the iterations only accumulate into {totals}"
    if value:
        return f"each iteration hands {code(value.name)} to the next"
    if op := parallelism.early_exit:
        return (
            f"no iteration touches a cell that another writes, but {subject(op)} may not return, "
            "and so decides whether the later ones run"
        )
    if dependence is None:
        return parallelism.limit or ""
    with budget():
        evidence = phrases.evidence(dependence)
    return f"{evidence} ({phrases.ends_text(dependence)})" if dependence.is_certain else evidence


def assumption_of(loop: Op) -> Assumptions:
    """Returns what a verdict other than serial rests on."""
    return assumptions_between(accesses_in(loop), accesses_in(loop))
