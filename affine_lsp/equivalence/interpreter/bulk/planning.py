"""Decides which loops of a nest run their iterations at once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import gcd

from affine_lsp.equivalence.interpreter.bulk.nodes import (
    Compute,
    Counter,
    Fold,
    Gather,
    Index,
    Load,
    Loop,
    Move,
    Node,
    Store,
    Variable,
    read_by,
    statements_in,
    written_by,
)
from affine_lsp.equivalence.interpreter.memory import Buffer

MAX_LANES = 1 << 16  # Larger arrays would not stay in the processor's cache.
_ENOUGH_LANES = 1 << 11  # With so many, the overhead of a numpy call no longer matters.

_Accesses = dict[Buffer, list[Load | Store | Gather]]


def _without_unused(nodes: Sequence[Node], used: set[Variable]) -> list[Node]:
    kept: list[Node] = []
    for node in nodes:
        if isinstance(node, Loop):
            kept.append(replace(node, nodes=_without_unused(node.nodes, used)))
        elif not isinstance(node, Load | Index) or node.target in used:
            kept.append(node)
    return kept


def _stored_buffers(nodes: Sequence[Node]) -> _Accesses:
    """Returns each buffer that is stored to, with all its accesses in order."""
    accesses: _Accesses = {}
    for node in statements_in(nodes):
        if isinstance(node, Load | Store | Gather):
            accesses.setdefault(node.view.buffer, []).append(node)
    return {b: own for b, own in accesses.items() if any(isinstance(a, Store) for a in own)}


def _depths(access: Load | Store) -> list[int]:
    return [atom.depth for atom in access.address.terms if isinstance(atom, Counter)]


def _in_variable(nodes: Sequence[Node], buffer: Buffer) -> Iterator[Node]:
    for node in nodes:
        if isinstance(node, Loop):
            yield replace(node, nodes=list(_in_variable(node.nodes, buffer)))
        elif isinstance(node, Load) and node.view.buffer is buffer:
            yield Move(node.target, buffer)
        elif isinstance(node, Store) and node.view.buffer is buffer:
            yield Move(buffer, node.source)
        else:
            yield node


def _promoted(nodes: Sequence[Node]) -> Iterator[Node]:
    """Where a loop touches only one cell of a buffer, a variable holds that cell meanwhile."""
    for node in nodes:
        if not isinstance(node, Loop):
            yield node
            continue
        body, stores = node.nodes, []
        for buffer, (first, *others) in _stored_buffers(body).items():
            if isinstance(first, Gather) or max(_depths(first), default=-1) >= node.counter.depth:
                continue
            if all(
                not isinstance(each, Gather) and each.address == first.address for each in others
            ):
                if isinstance(first, Load):
                    yield replace(first, target=buffer)
                body = list(_in_variable(body, buffer))
                stores.append(Store(buffer, first.view, first.address))
        yield Loop(node.counter, list(_promoted(body)))
        yield from stores


def _are_apart(counter: Counter, accesses: Sequence[Load | Store]) -> bool:
    """Tells whether no two iterations touch the same cell.

    In the address, the counter must be a digit of its own: what inner loops add with smaller
    factors stays below its factor, and the larger factors step over all of its range.
    """

    def terms(access: Load | Store, is_inner: bool) -> dict[Counter, int]:
        own = access.address.terms.items()
        return {
            a: f for a, f in own if isinstance(a, Counter) and (a.depth > counter.depth) == is_inner
        }

    outer = terms(accesses[0], is_inner=False)
    if counter not in outer or any(terms(each, is_inner=False) != outer for each in accesses):
        return False
    factor = abs(outer[counter])
    steps = gcd(*(f for each in accesses for f in terms(each, True).values() if abs(f) >= factor))

    def fit_within(period: int) -> bool:
        if 0 < period < factor * len(counter.values):
            return False
        ends = []
        for access in accesses:
            shift = access.address.const - accesses[0].address.const
            shift = (shift + period // 2) % period - period // 2 if period else shift
            inner = terms(access, is_inner=True).items()
            spans = [f * (len(a.values) - 1) for a, f in inner if abs(f) < factor]
            ends += [shift + sum(min(s, 0) for s in spans), shift + sum(max(s, 0) for s in spans)]
        return max(ends) - min(ends) < factor

    # The accesses of an unrolled loop lie in several rows, which only the strides tell.
    return any(fit_within(gcd(steps, stride)) for stride in (0, *accesses[0].view.strides))


def may_race(loop: Loop) -> bool:
    """Tells whether one iteration may write a cell that another touches."""
    for accesses in _stored_buffers(loop.nodes).values() if len(loop.counter.values) > 1 else ():
        strided = [each for each in accesses if not isinstance(each, Gather)]
        if len(strided) < len(accesses) or not _are_apart(loop.counter, strided):
            return True
    return False


def _carries_memory(loop: Loop) -> bool:
    for accesses in _stored_buffers(loop.nodes).values():
        strided = [each for each in accesses if not isinstance(each, Gather)]
        if len(strided) < len(accesses):
            return True
        # If each iteration overwrites the same cells unread, the last one alone counts.
        is_overwritten = len(strided) == 1 and loop.counter not in strided[0].address.terms
        if not is_overwritten and not _are_apart(loop.counter, strided):
            return True
    return False


def _carried_variables(loop: Loop) -> list[Variable]:
    """Returns those that an iteration reads before it writes them. No loop is empty."""
    written, exposed = set[Variable](), dict[Variable, None]()
    for node in statements_in(loop.nodes):
        exposed.update((each, None) for each in read_by(node) if each not in written)
        written.update(written_by(node))
    return [each for each in exposed if each in written]


def _folded(nodes: list[Node], total: Variable) -> list[Node] | None:
    """Replaces `old = total; new = old + term; total = new` by a fold, if that is all."""

    def only_reader(variable: Variable) -> Node | None:
        readers = [node for node in nodes for each in read_by(node) if each == variable]
        return readers[0] if len(readers) == 1 else None

    if not isinstance(first := only_reader(total), Move):
        return None
    combining = only_reader(first.target)
    if not isinstance(combining, Compute) or not combining.function.folds:
        return None
    last = only_reader(combining.target)
    if last is None or [node for node in nodes if total in written_by(node)] != [last]:
        return None
    if not isinstance(last, Move):
        return None
    (term,) = (each for each in combining.operands if each != first.target)
    fold = Fold(total, combining.function, term)
    return [fold if node is combining else node for node in nodes if node not in (first, last)]


def _with_folds(loop: Loop, carried: Sequence[Variable]) -> list[Node] | None:
    nodes: list[Node] | None = list(loop.nodes)
    if any(isinstance(node, Loop) for node in loop.nodes):
        return None
    for total in carried:
        nodes = nodes and _folded(nodes, total)
    return nodes


def _lanes_in(nodes: Sequence[Node]) -> int:
    loops = (node for node in nodes if isinstance(node, Loop))
    return max((loop.width * _lanes_in(loop.nodes) for loop in loops), default=1)


def _widened(nodes: Sequence[Node], outer_lanes: int) -> Iterator[Node]:
    """`outer_lanes` is how many iterations the loops around these could run at once."""
    for node in nodes:
        if not isinstance(node, Loop):
            yield node
            continue
        trips, body, carried = len(node.counter.values), node.nodes, _carried_variables(node)
        is_independent = trips > 1 and not _carries_memory(node)
        if is_independent and carried:
            folded = _with_folds(node, carried) if outer_lanes < _ENOUGH_LANES else None
            body, is_independent = folded or body, folded is not None
        inner = list(_widened(body, outer_lanes * trips if is_independent else outer_lanes))
        width = min(trips, max(MAX_LANES // _lanes_in(inner), 1)) if is_independent else 1
        yield Loop(node.counter, inner, width)


def planned(nodes: Sequence[Node]) -> list[Node]:
    used = {each for node in statements_in(nodes) for each in read_by(node)}
    return list(_widened(list(_promoted(_without_unused(nodes, used))), 1))
