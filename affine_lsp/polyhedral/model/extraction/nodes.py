"""Reads ops into the nodes of a `Scop`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import prod

from affine_lsp.ir.affine import Atom, Expr
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.accesses import accesses_during
from affine_lsp.ir.memory.accumulations import accumulated_loads
from affine_lsp.ir.memory.compose import compose
from affine_lsp.ir.memory.control import branch_control, loop_control, shared_range_cases
from affine_lsp.ir.memory.domains import (
    MAX_LOOP_DEPTH,
    Level,
    body_domain,
    domain_of,
    is_transparent,
)
from affine_lsp.ir.memory.termination import may_not_return, may_trap
from affine_lsp.ir.op_table import (
    TERMINATORS,
    Effect,
    Trait,
    effect_of,
    has_trait,
    is_pure,
    names_with,
)
from affine_lsp.ir.ops import Block, Condition, LoopData, Op
from affine_lsp.ir.types import Scalar, Vector
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.polyhedral.model.events import Site
from affine_lsp.polyhedral.model.extraction.references import References
from affine_lsp.polyhedral.model.extraction.region import ScopRegion, Surroundings
from affine_lsp.polyhedral.model.extraction.values import Values
from affine_lsp.polyhedral.scop import (
    Branch,
    CarriedValue,
    Gap,
    IterationDomain,
    Loop,
    Node,
    Operand,
    Result,
    Role,
    Scop,
    Statement,
    Variable,
)

_ROLES = {Effect.LOAD: Role.LOAD, Effect.STORE: Role.STORE}
_REASSOCIATING = ("fast", "reassoc")
_FREE = TERMINATORS | names_with(Trait.CONSTANT) | names_with(Trait.APPLIES_MAP)


def _role_of(op: Op, traps: bool) -> Role:
    if has_trait(op, Trait.TERMINATOR):
        return Role.TERMINATOR
    if role := _ROLES.get(effect_of(op)):
        return role
    return Role.COMPUTE if is_pure(op) and not traps else Role.OTHER


def _element_and_lanes(op: Op, role: Role) -> tuple[int | None, int]:
    """Returns the size of the numbers that the op gives or stores, and how many they are."""
    kinds = [use.value.type for use in op.uses[:1]] if role is Role.STORE else op.result_types
    kind = kinds[0] if kinds else None
    if isinstance(kind, Vector):
        return kind.element.bytes, prod(kind.shape)
    return kind.bytes if isinstance(kind, Scalar) else None, 1


class _Extractor:
    """Numbers the nodes in the order in which one iteration runs them."""

    def __init__(self, roots: Sequence[Op]) -> None:
        self.nodes: dict[int, Node] = {}
        self.ops: list[Op] = []
        self.domains: list[IterationDomain] = []
        self.values = Values(roots)
        self.references = References(self.values, self.domains)
        self.accesses: dict[Site, Access] = {}
        self.by_op: dict[Op, list[Access]] = {}
        for access in (access for root in roots for access in accesses_during(root)):
            self.by_op.setdefault(access.op, []).append(access)

    def _reserve(self, op: Op, domain: IterationDomain) -> int:
        self.ops.append(op)
        self.domains.append(domain)
        return len(self.ops) - 1

    def block(self, ops: Iterable[Op], domain: IterationDomain) -> tuple[int, ...]:
        """Adds the nodes of a block's ops, and returns their numbers."""
        numbers = []
        for op in ops:
            if has_trait(op, Trait.YIELD) and not op.uses:
                continue
            if not op.regions or not is_transparent(op):
                numbers.append(self._statement(op, domain))
            elif not isinstance(op.data, LoopData):
                numbers.append(self._branch(op, domain))
            else:
                levels = [level for level in body_domain(op).levels if level.loop is op]
                numbers.append(
                    self._loop(op, levels, domain) if levels else self._branch(op, domain)
                )
        return tuple(numbers)

    def _statement(self, op: Op, domain: IterationDomain) -> int:
        """Adds an op as one statement, also if it has regions whose control is not modelled."""
        number, inside, uses = self._reserve(op, domain), [op], op.uses
        if op.regions:
            inside = op.walk()
            uses = [use for each in inside for use in each.uses if not op.defines(use.value)]
        operands, references = self.values.used(uses), []
        for position, access in enumerate(self.by_op.get(op, ())):
            self.accesses[Site(number, position)] = access
            references.append(self.references.of(access, number))
        traps, hangs = any(map(may_trap, inside)), any(map(may_not_return, inside))
        role, is_free = _role_of(op, traps), op.name in _FREE and not op.is_broken
        element_bytes, lanes = _element_and_lanes(op, role)
        statement = Statement(
            number,
            domain,
            operands,
            role,
            op.name,
            tuple(references),
            may_trap=traps,
            may_not_return=hangs,
            is_free=is_free,
            element_bytes=element_bytes,
            lanes=lanes,
            may_reassociate=any(name in op.flags.get("fastmath", "") for name in _REASSOCIATING),
            accumulates=self._accumulated(op, number) if role is Role.STORE else (),
        )
        self.nodes[number] = statement
        self.values.define(op.results, number)
        return number

    def _accumulated(self, store: Op, number: int) -> tuple[tuple[int, str], ...]:
        loads = accumulated_loads(store)
        sources = ((self.values.operands.get(load.results[0]), name) for load, name in loads)
        return tuple((number - each.node, name) for each, name in sources if type(each) is Result)

    def _branch(self, op: Op, domain: IterationDomain) -> int:
        """Adds a conditional, or an op that runs its region once, with the nodes of its arms."""
        number, operands = self._reserve(op, domain), self.values.used(op.uses)
        control = branch_control(op, domain_of(op).ranges, self.values.expr)
        arms = []
        for block, cases in zip(op.blocks(), control.arms):
            is_exact = domain.is_exact and control.is_exact
            inner = IterationDomain(domain.variables, (*domain.conditions, cases), is_exact)
            arms.append(self.block(block.ops, inner))
        # The condition of an `scf.if` is a value, which a schedule cannot state anew.
        is_affine = isinstance(op.data, Condition) or has_trait(op, Trait.RUNS_ONCE)
        conditions = control.arms if is_affine and control.is_exact else None
        self.nodes[number] = Branch(
            number, domain, operands, tuple(arms), len(self.ops), conditions, bool(op.result_types)
        )
        self.values.define(op.results, number)
        return number

    def _carried(
        self, op: Op, role: Role, domain: IterationDomain, operands: Sequence[tuple[Operand, ...]]
    ) -> list[int]:
        """Adds one statement of the role for each of the loop's `iter_args`."""
        numbers: list[int] = []
        if not operands:
            return numbers
        arguments = op.body.arguments[len(op.body.arguments) - len(operands) :]
        for argument, own in zip(arguments, operands):
            number = self._reserve(op, domain)
            writes = role in (Role.INIT, Role.UPDATE)
            reference, init = self.references.to_carried(argument, number, writes)
            own = own if role is Role.INIT else (*own, Result(init, 0))
            self.nodes[number] = Statement(
                number, domain, own, role, "", (reference,), is_free=True
            )
            numbers.append(number)
        return numbers

    def _loop(self, op: Op, levels: Sequence[Level], domain: IterationDomain) -> int:
        """Adds a loop for the first of an op's induction variables, and the others inside it."""
        assert isinstance(op.data, LoopData)
        if len(domain.variables) >= MAX_LOOP_DEPTH:
            raise OutOfBudget(f"loops are nested deeper than the limit of {MAX_LOOP_DEPTH}")
        dim, inits = levels[0].dim, op.data.inits if _has_iter_args(op) else ()
        init_nodes = self._carried(
            op, Role.INIT, domain, [self.values.used([use]) for use in inits]
        )
        number = self._reserve(op, domain)
        operands = self.values.used(use for use in op.uses if use not in inits)
        own = self.values.operands[dim.variable] = Variable(number)
        control = loop_control(own.expr, dim, self.values.expr, shared_range_cases)
        is_exact = domain.is_exact and control.is_exact
        inner = IterationDomain(
            (*domain.variables, own), (*domain.conditions, control.cases), is_exact
        )
        body: tuple[int, ...]
        body_nodes: list[tuple[int, int]] = []
        if len(levels) > 1:
            body = (self._loop(op, levels[1:], inner),)
        else:
            body, body_nodes = self._body(op, op.body, len(inits), inner)
        end = len(self.ops)
        result_nodes = self._carried(op, Role.RESULT, domain, [()] * len(inits))
        self.values.define(op.results, number)
        self.values.operands |= {
            value: Result(last, 0) for value, last in zip(op.results, result_nodes)
        }
        carried = zip(init_nodes, body_nodes, result_nodes)
        is_first = dim.variable is op.body.arguments[0]
        is_affine_for = has_trait(op, Trait.AFFINE_LOOP) and not has_trait(op, Trait.CONCURRENT)
        has_trip_test = is_affine_for and not is_exact and op in self.values.roots
        self.nodes[number] = Loop(
            number,
            domain,
            operands,
            control.lower,
            control.upper,
            self.values.expr(dim.step) or Expr({}, 1),
            body,
            end,
            tuple(CarriedValue(init, *inside, result) for init, inside, result in carried),
            body_domain(op).ranges.get(dim.variable),
            is_parallel=has_trait(op, Trait.CONCURRENT),
            is_affine=control.is_exact and has_trait(op, Trait.AFFINE_LOOP),
            reduces=bool(op.result_types) and not inits,
            continues_parent=not is_first,
            trip_test=self.values.trip_test(dim) if has_trip_test else (),
        )
        return number

    def _body(
        self, op: Op, block: Block, carried: int, domain: IterationDomain
    ) -> tuple[tuple[int, ...], list[tuple[int, int]]]:
        """Returns a body's nodes, and the argument and the update of each of the `iter_args`."""
        if not carried:
            return self.block(block.ops, domain), []
        arguments = self._carried(op, Role.ARGUMENT, domain, [()] * carried)
        self.values.operands |= {
            v: Result(n, 0) for v, n in zip(block.arguments[-carried:], arguments)
        }
        ops = self.block(block.ops[:-1], domain)
        yielded = [self.values.used([use]) for use in block.ops[-1].uses]
        updates = self._carried(op, Role.UPDATE, domain, yielded)
        return (*arguments, *ops, *updates), list(zip(arguments, updates))


def _has_iter_args(op: Op) -> bool:
    """Tells whether the loop's values become scalars. A parallel loop's reductions do not."""
    assert isinstance(op.data, LoopData)
    last = op.body.terminator
    is_whole = last is not None and len(last.uses) == len(op.data.inits)
    return is_whole and not has_trait(op, Trait.CONCURRENT)


@lru_cache(maxsize=256)
def _interned(scop: Scop) -> Scop:
    """Returns one object for all equal scops, which later look-ups then compare at once."""
    return scop


def region_of(roots: Sequence[Op], surroundings: Surroundings | None = None) -> ScopRegion:
    """Extracts the scop of valid ops of one block. The loops around them become parameters."""
    known, extractor = surroundings or Surroundings(), _Extractor(roots)
    values, references = extractor.values, extractor.references
    numbers = extractor.block(roots, IterationDomain())
    mentioned = tuple(values.expr(compose(value.expr)) for value in known.mentioned)
    values.outside += [value for value in known.mentioned if value not in values.operands]
    context = tuple(values.context())
    names = {atom: values.name_of(atom) for atom in values.parameters}
    overwritten = (k for buffer, k in references.buffers.items() if buffer in known.overwritten)
    scop = Scop(
        tuple(extractor.nodes[number] for number in range(len(extractor.ops))),
        numbers,
        tuple(references.facts(buffer, known) for buffer in references.buffers),
        tuple(values.facts(atom, name) for atom, name in names.items()),
        context,
        *references.overlaps(),
        Gap(known.is_passable, frozenset(overwritten)),
    )
    atoms: dict[Atom, Atom] = {each: atom for atom, each in values.parameters.items()}
    atoms |= {each: v for v, each in values.operands.items() if isinstance(each, Variable)}
    return ScopRegion(
        _interned(scop),
        tuple(extractor.ops),
        extractor.accesses,
        tuple(references.buffers),
        atoms,
        {values.parameters[atom]: name for atom, name in names.items() if name},
        tuple(values.outside),
        mentioned,
    )
