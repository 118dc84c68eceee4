"""Derives the scop that a nest would have if some generated code were written and read again.

A step is written for a plain nest. So the next step of a plan works on this derived scop, each of
whose nodes remembers what it stands for in the original one.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import islpy as isl

from affine_lsp.ir.affine import Atom, Expr, constant
from affine_lsp.ir.memory.control import counter_interval, negation
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.polyhedral.budget import GENERATION, ISL_FAILED, budget
from affine_lsp.polyhedral.generation.ast_builder import Unwritable
from affine_lsp.polyhedral.generation.codegen import Code, Emit, For, If, generate_code
from affine_lsp.polyhedral.legality.places import Place, place_schedule, substituted
from affine_lsp.polyhedral.legality.scoping import Scoping, resolve_values
from affine_lsp.polyhedral.schedule import Binding, Schedule
from affine_lsp.polyhedral.scop import (
    Branch,
    CarriedValue,
    IterationDomain,
    Loop,
    Node,
    Operand,
    Outside,
    Result,
    Scop,
    Statement,
    Variable,
)

_CONSTANT = Outside(-1)  # The operand that a variable becomes when it gets a fixed value.


class CopiedNode(NamedTuple):
    """Says that a node is a copy of an original one, with all that is inside it."""

    node: int
    binding: Binding  # The variables around the original node, over those around the copy.


class RebuiltLoop(NamedTuple):
    """Says that a step has made a loop, or has given it another body."""

    counter: Variable  # As a schedule of the original scop calls it.
    has_own_header: bool  # Its bounds are still those that the user wrote.


NodeOrigin = CopiedNode | RebuiltLoop | None  # None stands for a guard that a step has made.


@dataclass(frozen=True, eq=False)
class Derivation:
    """Describes a scop as some steps would leave it, with the origin of each of its nodes."""

    scop: Scop
    origins: tuple[NodeOrigin, ...]
    generation: int = 0  # How many steps lie behind it.

    def counter_of(self, variable: Variable) -> Variable:
        """Returns what a schedule of the original scop calls a variable of this one."""
        origin = self.origins[variable.loop]
        assert origin is not None
        own = origin.counter if isinstance(origin, RebuiltLoop) else Variable(origin.node)
        if not variable.roles:
            return own
        return Variable(own.loop, own.roles + variable.roles, self.generation)


def unchanged(scop: Scop) -> Derivation:
    """Returns the scop as the result of no step."""
    bindings = (tuple((each, each.expr) for each in node.domain.variables) for node in scop.nodes)
    return Derivation(scop, tuple(map(CopiedNode, range(len(scop.nodes)), bindings)))


class _Copier:
    """Copies the nodes of one run to their new numbers, with new values for their variables."""

    def __init__(
        self,
        numbers: Mapping[int, int],
        values: dict[Atom, Expr],
        old: IterationDomain,
        new: IterationDomain,
    ) -> None:
        """`old` and `new` are the domains of the run's outermost nodes."""
        self._numbers, self._values, self._old, self._new = numbers, values, old, new
        self._domains: dict[int, IterationDomain] = {}  # By the identity of the old one.

    def expr(self, expr: Expr) -> Expr:
        return expr.substitute(self._values.get)

    def _exprs(self, exprs: Sequence[Expr]) -> tuple[Expr, ...]:
        return tuple(map(self.expr, exprs))

    def _conditions(self, conditions: Sequence[Cases]) -> tuple[Cases, ...]:
        return tuple(substituted(cases, self._values) for cases in conditions)

    def _renumbered(self, numbers: Sequence[int]) -> tuple[int, ...]:
        return tuple(self._numbers[number] for number in numbers)

    def _domain(self, domain: IterationDomain) -> IterationDomain:
        if id(domain) not in self._domains:
            loops = (each.loop for each in domain.variables[len(self._old.variables) :])
            conditions = self._conditions(domain.conditions[len(self._old.conditions) :])
            self._domains[id(domain)] = IterationDomain(
                (*self._new.variables, *(Variable(self._numbers[loop]) for loop in loops)),
                (*self._new.conditions, *conditions),
                domain.is_exact,
            )
        return self._domains[id(domain)]

    def operand(self, operand: Operand) -> Operand:
        if isinstance(operand, Result):
            return Result(self._numbers[operand.node], operand.position)
        if isinstance(operand, Variable):
            used = (a for a in self.expr(operand.expr).variables() if isinstance(a, Variable))
            return max(used, default=_CONSTANT)
        return operand

    def node(self, node: Node) -> Node:
        """Returns the copy of one node, with its new number, domain, operands and subscripts."""
        number = self._numbers[node.number]
        operands = tuple(map(self.operand, node.operands))
        node = node._replace(domain=self._domain(node.domain), operands=operands)
        if isinstance(node, Statement):
            references = tuple(
                each._replace(
                    cells=tuple(cell and self.expr(cell) for cell in each.cells),
                    lanes=self._exprs(each.lanes),
                )
                for each in node.references
            )
            return node._replace(number=number, references=references)
        end = number + node.end - node.number
        if isinstance(node, Branch):
            conditions = node.conditions and self._conditions(node.conditions)
            arms = tuple(map(self._renumbered, node.arms))
            return node._replace(number=number, end=end, arms=arms, conditions=conditions)
        return node._replace(
            number=number,
            end=end,
            lower=self._exprs(node.lower),
            upper=self._exprs(node.upper),
            step=self.expr(node.step),
            body=self._renumbered(node.body),
            carried=tuple(CarriedValue(*self._renumbered(each)) for each in node.carried),
        )


def _first_variable_of_op(scop: Scop, number: int) -> int:
    while scop.loop(number).continues_parent:
        number -= 1
    return number


def continues_op(scop: Scop, outer: Sequence[For], inner: For) -> bool:
    """Tells whether `inner` is written as one more variable of the `affine.parallel` of `outer`.

    `outer` has the variables so far. It is so where they were variables of one such op before.
    """
    bands = [loop.place.band for loop in (*outer, inner)]
    first_variables = {_first_variable_of_op(scop, band.counter.loop) for band in bands}
    if len(outer[-1].body) != 1 or len(first_variables) != 1:
        return False
    if not scop.loop(bands[0].counter.loop).is_parallel:
        return False
    bounds = (each for each in (*inner.range.lower, *inner.range.upper) if isinstance(each, Expr))
    used = {atom for bound in bounds for atom in bound.variables()}
    roles = bands[0].counter.roles
    return all(b.is_parallel and b.counter.roles == roles and b.counter not in used for b in bands)


class _Deriver:
    """Numbers the nodes of the derived scop in the order of the code."""

    def __init__(self, before: Derivation, scoping: Scoping) -> None:
        self.before, self.scoping = before, scoping
        self.nodes: dict[int, Node] = {}
        self.origins: list[NodeOrigin] = []
        self.first_copies: dict[int, int] = {}
        self._copies: dict[Place, dict[int, int]] = {}  # For each run, its nodes' new numbers.
        self._counters: dict[Atom, Expr] = {}  # Those of the loops that are open.
        self._intervals = {
            a: i for a, i in before.scop.intervals.items() if type(a) is not Variable
        }

    def _printed(self, expr: Expr) -> Expr:
        return expr.substitute(self._counters.get)

    def _visible_at(self, place: Place) -> dict[int, int]:
        """Returns the new numbers of the definitions that the place takes from others."""
        sources = self.scoping.sources.get(place, {})
        return {number: self._copies[source][number] for number, source in sources.items()}

    def block(
        self, code: Sequence[Code], domain: IterationDomain, op: Sequence[For] = ()
    ) -> tuple[int, ...]:
        """Derives the nodes of a block, and returns their numbers.

        `op` has the variables of the loop whose body this is.
        """
        numbers: list[int] = []
        for item in code:
            if isinstance(item, Emit):
                numbers += self._run(item, domain)
            elif isinstance(item, For):
                continues = bool(op) and continues_op(self.before.scop, op, item)
                numbers.append(self._loop(item, domain, op if continues else ()))
            elif isinstance(item, If):
                numbers.append(self._guard(item, domain))
            else:
                raise Unwritable("no step can follow one that gives a branch new arms")
        return tuple(numbers)

    def _run(self, item: Emit, domain: IterationDomain) -> list[int]:
        """Copies the nodes of a run, and returns the new numbers of its outermost ones."""
        place, nodes = item.place, list(self.before.scop.nodes_in(item.place.run.nodes))
        own = {node.number: len(self.origins) + k for k, node in enumerate(nodes)}
        self._copies[place] = own
        self.first_copies = own | self.first_copies
        values = {v: self._printed(e.substitute(item.fixed.get)) for v, e in place.binding.items()}
        values |= {n.variable: Variable(own[n.number]).expr for n in nodes if isinstance(n, Loop)}
        copier = _Copier(self._visible_at(place) | own, values, place.domain, domain)
        for node in nodes:
            self.nodes[own[node.number]] = copier.node(node)
            origin = self.before.origins[node.number]
            if isinstance(origin, CopiedNode):
                binding = tuple((each, copier.expr(value)) for each, value in origin.binding)
                origin = CopiedNode(origin.node, binding)
            self.origins.append(origin)
        return [own[number] for number in place.run.nodes]

    def _guard(self, item: If, domain: IterationDomain) -> int:
        """Derives a branch for a new guard, and returns its number."""
        number = len(self.origins)
        self.origins.append(None)
        holds = tuple((self._printed(expr), is_equality) for expr, is_equality in item.constraints)
        body = self.block(item.body, domain._replace(conditions=(*domain.conditions, (holds,))))
        conditions = ((holds,), negation(holds))
        self.nodes[number] = Branch(number, domain, (), (body,), len(self.origins), conditions)
        return number

    def _bounds(self, bounds: Sequence[object]) -> tuple[Expr, ...]:
        exprs = tuple(self._printed(bound) for bound in bounds if isinstance(bound, Expr))
        if len(exprs) < len(bounds):
            raise Unwritable("no step can follow one whose bounds are computed before the loop")
        return exprs

    def _loop(self, item: For, domain: IterationDomain, op: Sequence[For]) -> int:
        """Derives the node for a generated loop, and returns its number.

        Its `iter_args` stay statements beside it and in it, which is how a schedule has them.
        """
        number, band = len(self.origins), item.place.band
        old = self.before.scop.loop(band.counter.loop)
        old_origin = self.before.origins[band.counter.loop]
        keeps_header = item.range == item.own and not band.counter.roles
        had_own_header = not isinstance(old_origin, RebuiltLoop) or old_origin.has_own_header
        counter = self.before.counter_of(band.counter)
        self.origins.append(RebuiltLoop(counter, keeps_header and had_own_header))
        visible = self._visible_at(item.place)
        results = (each for each in old.operands if isinstance(each, Result) and keeps_header)
        operands = tuple(each._replace(node=visible[each.node]) for each in results)
        lower, upper = self._bounds(item.range.lower), self._bounds(item.range.upper)
        loop = Loop(number, domain, operands, lower, upper, constant(item.range.step), (), number)
        if interval := counter_interval(lower, upper, self._intervals):
            self._intervals[loop.variable] = interval
        self._counters[band.counter] = loop.variable.expr
        body = self.block(item.body, loop.body_domain, [*op, item])
        self.nodes[number] = loop._replace(
            body=body,
            end=len(self.origins),
            interval=interval,
            is_parallel=band.is_parallel,
            continues_parent=bool(op),
        )
        return number


def derive(before: Derivation, schedule: Schedule) -> Derivation:
    """Lays out a schedule of `before.scop`, legal or not. Raises `Unwritable`."""
    places = place_schedule(before.scop, schedule)
    with budget(GENERATION):
        try:
            scoping = resolve_values(before.scop, places)
            if scoping.undefined:
                raise Unwritable("a value would be used where it is not defined")
            code = generate_code(before.scop, places, scoping)
        except isl.Error:  # The block's end still tells if that was for lack of budget.
            raise Unwritable(ISL_FAILED) from None
    deriver = _Deriver(before, scoping)
    roots = deriver.block(code, IterationDomain())
    buffers = tuple(
        each
        if each.allocation is None
        else each._replace(allocation=deriver.first_copies.get(each.allocation))
        for each in before.scop.buffers
    )
    nodes = tuple(deriver.nodes[number] for number in range(len(deriver.origins)))
    scop = replace(before.scop, nodes=nodes, roots=roots, buffers=buffers)
    return Derivation(scop, tuple(deriver.origins), before.generation + 1)
