"""Gives each kind of redundancy its code, its message and the title of its fix."""

from dataclasses import dataclass

from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link, listed
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import Op
from affine_lsp.transforms.forwarding.branches import BranchValue
from affine_lsp.transforms.forwarding.constants import ConstantLoad
from affine_lsp.transforms.forwarding.copied_loads import CopiedLoad
from affine_lsp.transforms.forwarding.copies import Coalescing
from affine_lsp.transforms.forwarding.fills import CopiedFill
from affine_lsp.transforms.forwarding.loads import Reuse
from affine_lsp.transforms.forwarding.removal import Redundancy
from affine_lsp.transforms.forwarding.stores import DeadMemref, DeadStore

FORWARDABLE, REDUNDANT_LOAD, REDUNDANT_COPY = "forwardable-load", "redundant-load", "redundant-copy"
DEAD_STORE, DEAD_MEMREF = "dead-store", "dead-memref"
_MAX_RELATED = 8
_WRITING = (Effect.STORE, Effect.COPY, Effect.OPERANDS)


@dataclass(frozen=True, slots=True)
class Wording:
    message: str
    title: str
    related: list[tuple[Op, str]]


def code_of(redundancy: Redundancy) -> str:
    match redundancy:
        case Reuse():
            return FORWARDABLE if redundancy.source.writes else REDUNDANT_LOAD
        case DeadStore():
            return DEAD_STORE if redundancy.store.is_transfer else REDUNDANT_COPY
        case DeadMemref():
            return DEAD_MEMREF
        case Coalescing() | CopiedFill():
            return REDUNDANT_COPY
    return FORWARDABLE


def _reuse(reuse: Reuse) -> Wording:
    cell, value, source = phrases.reference(reuse.load), code(reuse.value.spelling), reuse.source
    past, verb = ("stored", "Forward") if source.writes else ("loaded", "Reuse")
    related = [(source.op, f"{value} is {past} here")]
    if reuse.copy:
        origin = f"{past} at {line_link(source.op)} and copied at {line_link(reuse.copy)}"
        message = f"{cell} holds {value}, which was {origin}"
        related.append((reuse.copy, "it is copied here"))
    elif source.writes:
        message = f"{cell} still holds {value}, which was stored at {line_link(source.op)}"
    else:
        origin = f"loaded as {value} at {line_link(source.op)}"
        message = f"{cell} was already {origin}, and has not changed"
    return Wording(message, f"{verb} the {past} value {value} and remove this load", related)


def _constant(found: ConstantLoad) -> Wording:
    cell, value, table = phrases.reference(found.load), code(found.literal), found.table
    return Wording(
        f"{cell} is always {value}, since {code(table.symbol)} is a constant",
        f"Replace this load by the constant {value}",
        [(table, "the constant is defined here")],
    )


def _copied(found: CopiedLoad) -> Wording:
    cell, source = phrases.reference(found.load), code(found.source.spelling)
    return Wording(
        f"{cell} was copied from {source} at {line_link(found.copy)}, and neither has changed",
        f"Load from {source} instead of its copy",
        [(found.copy, "it is copied here")],
    )


def _branch(found: BranchValue) -> Wording:
    branch = found.arms.branch
    name = code(phrases.op_name(branch))
    return Wording(
        f"every arm of the {name} at {line_link(branch)} stores to {phrases.reference(found.load)}",
        f"Yield the stored value from the {name} and remove this load",
        [
            (s.op, f"{code(s.op.uses[0].value.spelling)} is stored here")
            for s in found.arms.stores()
        ],
    )


def _coalescing(found: Coalescing) -> Wording:
    temporary, home = code(found.temporary.spelling), code(found.home.spelling)
    is_filled = found.copies[0].uses[0].value is found.home
    if not found.is_written:
        role, verb = f"is only a copy of {home}, which does not change meanwhile", "Read"
    elif is_filled:
        role, verb = f"is copied from {home} and back, and nothing needs the old values", "Update"
    else:
        role, verb = f"is only written to be copied to {home}", "Write"
    outcome = f"make {temporary} a view of it" if found.reshape else f"remove {temporary}"
    assert found.temporary.op
    return Wording(
        f"{temporary} {role}",
        f"{verb} {home} directly and {outcome}",
        [(found.temporary.op, f"{temporary} is allocated here")],
    )


def _copied_fill(found: CopiedFill) -> Wording:
    source, target = (code(use.value.spelling) for use in found.copy.uses)
    value = code(found.value if isinstance(found.value, str) else found.value.spelling)
    return Wording(
        f"every cell of {source} holds {value}, so this copy only fills {target}",
        f"Fill {target} with {value} instead of copying",
        [(found.origin, f"{source} gets that value here")],
    )


def _dead_store(dead: DeadStore) -> Wording:
    cell, killers = phrases.reference(dead.store), dead.overwritten_by
    noun, verb = ("store", "stores") if dead.store.is_transfer else ("copy", "copies")
    message = f"nothing ever reads what this {verb} to {cell}"
    if dead.is_overwritten and killers:
        lines = listed([line_link(killer.op) for killer in killers])
        message = f"{cell} is overwritten at {lines} before anything reads it"
    elif dead.is_overwritten and not dead.store.is_transfer:
        message = f"{cell} is copied onto itself"
    related = [(killer.op, "it is overwritten here") for killer in killers]
    return Wording(message, f"Remove this dead {noun}", related)


def _dead_memref(dead: DeadMemref) -> Wording:
    name = code(dead.allocation.results[0].name)
    stores = [op for op in dead.users if effect_of(op) in _WRITING]
    return Wording(
        f"{name} is written but never read" if stores else f"{name} is never read or written",
        f"Remove the dead buffer {name} and its stores",
        [(op, f"nothing reads this write to {name}") for op in stores],
    )


def _unqualified(redundancy: Redundancy) -> Wording:
    match redundancy:
        case Reuse():
            return _reuse(redundancy)
        case ConstantLoad():
            return _constant(redundancy)
        case CopiedLoad():
            return _copied(redundancy)
        case BranchValue():
            return _branch(redundancy)
        case Coalescing():
            return _coalescing(redundancy)
        case CopiedFill():
            return _copied_fill(redundancy)
        case DeadStore():
            return _dead_store(redundancy)
    return _dead_memref(redundancy)


def wording_of(redundancy: Redundancy) -> Wording:
    """Words the finding and its fix, without what the proof assumes."""
    words = _unqualified(redundancy)
    return Wording(words.message, words.title, words.related[:_MAX_RELATED])
