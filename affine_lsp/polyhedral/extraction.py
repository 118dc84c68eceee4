"""Reads ops into a `Scop`, and remembers which op, access and value each position stands for."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from itertools import combinations
from operator import or_

from affine_lsp.ir.affine import Atom, Expr, variable
from affine_lsp.ir.memory import buffers as memory
from affine_lsp.ir.memory.accesses import Access, Doubt, Lane, accesses_during, physical_cells
from affine_lsp.ir.memory.aliasing import is_assumed_distinct, may_alias
from affine_lsp.ir.memory.assumptions import NO_ASSUMPTIONS, Assumptions, assumptions_between
from affine_lsp.ir.memory.compose import Extent, compose, is_affine
from affine_lsp.ir.memory.domains import (
    MAX_LOOP_DEPTH,
    Cases,
    Level,
    body_domain,
    domain_of,
    is_invariant,
    is_transparent,
)
from affine_lsp.ir.memory.injectivity import has_own_cells
from affine_lsp.ir.memory.termination import may_not_return, may_trap
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait, is_pure
from affine_lsp.ir.ops import Allocation, Block, Condition, Op, Use, Value
from affine_lsp.ir.ops import Loop as LoopData
from affine_lsp.ir.verifier.affine_rules import is_valid_dim, is_valid_symbol
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.polyhedral.legality.events import Site
from affine_lsp.polyhedral.scop import (
    Branch,
    Buffer,
    CarriedValue,
    Domain,
    Gap,
    Loop,
    Node,
    Operand,
    Outside,
    Parameter,
    ParameterFacts,
    Reference,
    Result,
    Role,
    Scop,
    Statement,
    Variable,
    range_cases,
)

_ROLES = {Effect.LOAD: Role.LOAD, Effect.STORE: Role.STORE}


@dataclass(frozen=True, eq=False)
class Region:
    """A scop, with the ops that it was read from."""

    scop: Scop
    ops: tuple[Op, ...]  # for each node; the statements of `iter_args` have their loop
    accesses: dict[Site, Access]
    buffers: tuple[memory.Buffer | Value, ...]  # a value is one of a loop's `iter_args`
    atoms: dict[Atom, Atom]  # what each variable and parameter stands for
    names: dict[Atom, Value]  # the values by which new text can name the parameters
    outside: tuple[Value, ...]

    @property
    def roots(self) -> list[Op]:
        return [self.ops[root] for root in self.scop.roots]

    @cached_property
    def numbers(self) -> dict[Op, int]:
        """Each op's node; for a loop, that of its first variable."""
        pseudo = (Role.INIT, Role.ARGUMENT, Role.UPDATE, Role.RESULT)
        nodes = (n for n in self.scop.nodes if not (isinstance(n, Statement) and n.role in pseudo))
        return {self.ops[node.number]: node.number for node in reversed(list(nodes))}

    def induction_variable(self, loop: int) -> Value:
        value = self.atoms[Variable(loop)]
        assert isinstance(value, Value)
        return value

    def memory_buffer(self, number: int) -> memory.Buffer:
        buffer = self.buffers[number]
        assert isinstance(buffer, memory.Buffer)
        return buffer


@dataclass(frozen=True, slots=True)
class Surroundings:
    """What is known of the rest of the function. The defaults assume the worst of it."""

    dead: Collection[memory.Buffer] = ()  # nothing reads what the ops leave in these
    fresh: Collection[memory.Buffer] = ()  # nothing has written these before
    is_passable: bool = True  # see `Gap`
    overwritten: Collection[memory.Buffer] = ()


@lru_cache(maxsize=256)
def _interned(scop: Scop) -> Scop:
    """Equal scops become one object, which later look-ups compare at once."""
    return scop


def _can_be_redirected(access: Access) -> bool:
    op, kind = access.op, access.buffer.type
    if not access.is_transfer or access.doubt or not op.name.startswith("affine."):
        return False
    if kind is None or access.memref is None or not has_own_cells(kind):
        return False
    if op.is_generic and "map" not in op.scope.document.text[op.start : op.end]:
        return False
    return is_direct(access) or (not access.lanes and access.moved_type == kind.element)


def is_direct(access: Access) -> bool:
    """Whether the op names the buffer itself, and not a view of it."""
    memref, buffer = access.memref, access.buffer
    is_named = memref is buffer.value or buffer.origin is memory.Origin.GLOBAL
    return bool(
        memref and is_named and memref.type == buffer.type and memory.view_of(memref).cells is None
    )


class _Extractor:
    def __init__(self, roots: Sequence[Op], surroundings: Surroundings) -> None:
        self.roots, self.surroundings = roots, surroundings
        self.nodes: dict[int, Node] = {}
        self.ops: list[Op] = []
        self.operands: dict[Value, Operand] = {}
        self.outside: list[Value] = []
        self.parameters: dict[Atom, Parameter] = {}
        self.buffers: dict[memory.Buffer | Value, int] = {}
        self.allocations: dict[int, int] = {}
        self.accesses: dict[Site, Access] = {}
        self.by_op: dict[Op, list[Access]] = {}
        self.domains: dict[int, Domain] = {}
        for access in (access for root in roots for access in accesses_during(root)):
            self.by_op.setdefault(access.op, []).append(access)

    def _root_of(self, atom: Atom) -> Op | None:
        value = atom.memref if isinstance(atom, Extent) else atom
        return next((r for r in self.roots if isinstance(value, Value) and r.defines(value)), None)

    def _is_modelled(self, atom: Atom) -> bool:
        if atom in self.parameters or isinstance(atom, Lane):
            return True
        value = atom.memref if isinstance(atom, Extent) else atom
        assert isinstance(value, Value)
        root = self._root_of(value)
        return (
            isinstance(self.operands.get(value), Variable) or not root or is_invariant(value, root)
        )

    def _atom(self, atom: Atom) -> Expr | None:
        if isinstance(atom, Lane):
            return None
        operand = self.operands.get(atom) if isinstance(atom, Value) else None
        if isinstance(operand, Variable):
            return operand.expr
        return variable(self.parameters.setdefault(atom, Parameter(len(self.parameters))))

    def expr(self, expr: Expr | None) -> Expr | None:
        """Over variables and parameters; None if it is not affine in them."""
        if expr is None or not expr.terms:
            return expr
        if not is_affine(expr) or not all(map(self._is_modelled, expr.variables())):
            return None
        return expr.substitute(self._atom)

    def exprs(self, exprs: Iterable[Expr]) -> tuple[Expr, ...]:
        """Those that are affine."""
        return tuple(filter(None, map(self.expr, exprs)))

    def _operands(self, uses: Iterable[Use]) -> tuple[Operand, ...]:
        for value in (values := [use.value for use in uses]):
            if value not in self.operands:
                self.operands[value] = Outside(len(self.outside))
                self.outside.append(value)
        return tuple(self.operands[value] for value in values)

    def _reserve(self, op: Op, domain: Domain) -> int:
        self.ops.append(op)
        self.domains[len(self.ops) - 1] = domain
        return len(self.ops) - 1

    def _define(self, values: Iterable[Value], number: int) -> None:
        self.operands |= {value: Result(number, k) for k, value in enumerate(values)}

    def block(self, ops: Iterable[Op], domain: Domain) -> tuple[int, ...]:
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

    def _reference(self, access: Access, number: int) -> Reference:
        buffer, value = access.buffer, access.buffer.value
        position = self.buffers.setdefault(buffer, len(self.buffers))
        cells, lanes = tuple(map(self.expr, physical_cells(access))), self.exprs(access.lanes)
        is_exact = access.doubt in (None, Doubt.ALIAS) and all(cell is not None for cell in cells)
        root = self._root_of(value) if value else None
        is_local = buffer.origin is memory.Origin.LOCAL
        if len(lanes) < len(access.lanes) or (
            value and root and not is_local and not is_invariant(value, root)
        ):
            cells, lanes, is_exact = (None,) * len(cells), (), False
        if value and root and is_local:
            source = self.operands.get(value)
            allocation = source.node if isinstance(source, Result) else number
            self.allocations[position] = allocation
            cells = (*(each.expr for each in self.domains[allocation].variables), *cells)
        is_movable = is_exact and not root and _can_be_redirected(access)
        if is_movable and not is_direct(access):  # Its subscripts would be written from its cells.
            atoms = (atom for cell in access.cells or () if cell for atom in cell.variables())
            names = (self._name_of(atom) for atom in atoms if atom in self.parameters)
            is_movable = all(name and name.member is None for name in names)
        return Reference(
            position, access.writes, cells, lanes, is_exact, access.memref is not None, is_movable
        )

    def _statement(self, op: Op, domain: Domain) -> int:
        number, inside = self._reserve(op, domain), op.walk() if op.regions else [op]
        uses = (use for each in inside for use in each.uses)
        operands = self._operands(u for u in uses if not op.regions or not op.defines(u.value))
        accesses = self.by_op.get(op, ())
        self.accesses |= {Site(number, k): access for k, access in enumerate(accesses)}
        references = tuple(self._reference(access, number) for access in accesses)
        traps, hangs = any(map(may_trap, inside)), any(map(may_not_return, inside))
        role = _ROLES.get(effect_of(op), Role.OTHER)
        if has_trait(op, Trait.TERMINATOR):
            role = Role.TERMINATOR
        elif is_pure(op) and not traps:
            role = Role.COMPUTE
        is_free = role is Role.TERMINATOR or op.name in ("affine.apply", "arith.constant")
        self.nodes[number] = Statement(
            number, domain, operands, role, op.name, references, traps, hangs, is_free
        )
        self._define(op.results, number)
        return number

    def _conditions(self, op: Op) -> tuple[Cases, ...] | None:
        if has_trait(op, Trait.RUNS_ONCE):
            return (((),),)
        if not isinstance(op.data, Condition):
            return None
        exprs = self.exprs(compose(expr) for expr, _ in op.data.constraints)
        if len(exprs) < len(op.data.constraints):
            return None
        known = tuple(zip(exprs, (is_equality for _, is_equality in op.data.constraints)))
        below = [((-expr - 1, False),) for expr, _ in known]
        return (known,), (*below, *(((expr - 1, False),) for expr, is_eq in known if is_eq))

    def _branch(self, op: Op, domain: Domain) -> int:
        number, operands = self._reserve(op, domain), self._operands(op.uses)
        conditions, arms = self._conditions(op), []
        for k, block in enumerate(op.blocks()):
            inner = replace(domain, is_exact=False)
            if conditions:
                inner = replace(domain, conditions=(*domain.conditions, conditions[k]))
            arms.append(self.block(block.ops, inner))
        self.nodes[number] = Branch(
            number, domain, operands, tuple(arms), len(self.ops), conditions, bool(op.result_types)
        )
        self._define(op.results, number)
        return number

    def _carried(
        self, op: Op, role: Role, domain: Domain, operands: Sequence[tuple[Operand, ...]]
    ) -> list[int]:
        """One statement for each of the loop's `iter_args`."""
        numbers = []
        arguments = op.body.arguments[len(op.body.arguments) - len(operands) :]
        for argument, own in zip(arguments, operands):
            number = self._reserve(op, domain)
            buffer = self.buffers.setdefault(argument, len(self.buffers))
            init = self.allocations.setdefault(buffer, number)
            cells = tuple(each.expr for each in self.domains[init].variables)
            reference = Reference(buffer, role in (Role.INIT, Role.UPDATE), cells)
            own = own if role is Role.INIT else (*own, Result(init, 0))
            self.nodes[number] = Statement(
                number, domain, own, role, "", (reference,), is_free=True
            )
            numbers.append(number)
        return numbers

    def _loop(self, op: Op, levels: Sequence[Level], domain: Domain) -> int:
        assert isinstance(op.data, LoopData)
        if len(domain.variables) >= MAX_LOOP_DEPTH:
            raise OutOfBudget(f"loops are nested deeper than the limit of {MAX_LOOP_DEPTH}")
        dim, inits = levels[0].dim, op.data.inits if _has_iter_args(op) else ()
        firsts = self._carried(op, Role.INIT, domain, [self._operands([use]) for use in inits])
        number = self._reserve(op, domain)
        operands = self._operands(use for use in op.uses if use not in inits)
        lower, upper, own = self.exprs(dim.lower), self.exprs(dim.upper), Variable(number)
        self.operands[dim.variable] = own
        is_regular = not dim.step.terms and len(lower) == len(dim.lower)
        is_exact = is_regular and len(upper) == len(dim.upper)
        cases = range_cases(own.expr, lower, upper, dim.step.const if is_regular else 1)
        inner = Domain(
            (*domain.variables, own), (*domain.conditions, cases), domain.is_exact and is_exact
        )
        body: tuple[int, ...]
        if levels[1:]:
            body, middles = (self._loop(op, levels[1:], inner),), list[tuple[int, int]]()
        else:
            body, middles = self._body(op, op.body, len(inits), inner)
        end = len(self.ops)
        lasts = self._carried(op, Role.RESULT, domain, [()] * len(inits))
        self._define(op.results, number)
        self.operands |= {value: Result(last, 0) for value, last in zip(op.results, lasts)}
        is_first = dim.variable is op.body.arguments[0]
        self.nodes[number] = Loop(
            number,
            domain,
            operands,
            lower,
            upper,
            self.expr(dim.step) or Expr({}, 1),
            body,
            end,
            tuple(CarriedValue(a, *b, c) for a, b, c in zip(firsts, middles, lasts)),
            body_domain(op).ranges.get(dim.variable),
            is_parallel=has_trait(op, Trait.CONCURRENT),
            is_affine=is_exact and has_trait(op, Trait.AFFINE_LOOP),
            reduces=bool(op.result_types) and not inits,
            continues_parent=not is_first,
        )
        return number

    def _body(
        self, op: Op, block: Block, carried: int, domain: Domain
    ) -> tuple[tuple[int, ...], list[tuple[int, int]]]:
        """Its nodes, and the statements that read and update each of the `iter_args`."""
        if not carried:
            return self.block(block.ops, domain), []
        arguments = self._carried(op, Role.ARGUMENT, domain, [()] * carried)
        self.operands |= {v: Result(n, 0) for v, n in zip(block.arguments[-carried:], arguments)}
        ops = self.block(block.ops[:-1], domain)
        yielded = [self._operands([use]) for use in block.ops[-1].uses]
        updates = self._carried(op, Role.UPDATE, domain, yielded)
        return (*arguments, *ops, *updates), list(zip(arguments, updates))

    def _context(self) -> Iterator[Cases]:
        """What the loops and guards around the roots say of the parameters."""
        domain = domain_of(self.roots[0])
        while domain.parent:
            atoms = (a for case in domain.cases for expr, _ in case for a in expr.variables())
            if any(atom in self.parameters for atom in atoms):
                yield tuple(
                    tuple((expr.substitute(self._atom), is_equality) for expr, is_equality in case)
                    for case in domain.cases
                )
            domain = domain.parent

    def _name_of(self, atom: Atom) -> Value | None:
        """A value from before the roots that an affine map can take, and that equals the atom."""
        if isinstance(atom, Value) and not self._root_of(atom) and is_valid_dim(atom):
            return atom
        same = (value for value in self.outside if compose(value.expr).as_variable == atom)
        return next(filter(is_valid_dim, same), None)

    def _facts(self, atom: Atom, name: Value | None) -> ParameterFacts:
        interval = domain_of(self.roots[0]).ranges.get(atom)
        if name is None:
            return ParameterFacts(interval=interval)
        return ParameterFacts(True, is_valid_symbol(name), name.member is None, interval)

    def _buffer(self, buffer: memory.Buffer | Value, position: int) -> Buffer:
        allocation = self.allocations.get(position)
        if isinstance(buffer, Value):
            return Buffer((), None, allocation, is_live=False, has_contents=False)
        kind, value, known = buffer.type, buffer.value, self.surroundings
        data = value.op.data if value and value.op else None
        return Buffer(
            kind.shape if kind else None,
            kind.element.bytes if kind else None,
            allocation,
            is_live=buffer not in known.dead,
            has_contents=allocation is None and buffer not in known.fresh,
            has_named_sizes=isinstance(data, Allocation),
        )

    def region(self) -> Region:
        roots = self.block(self.roots, Domain())
        context = tuple(self._context())
        names = {atom: self._name_of(atom) for atom in self.parameters}
        real = [(k, b) for b, k in self.buffers.items() if isinstance(b, memory.Buffer)]
        pairs = list(combinations(real, 2))
        aliases = {(i, j) for (i, a), (j, b) in pairs if may_alias(a, b)}
        known = self.surroundings
        scop = Scop(
            tuple(self.nodes[number] for number in range(len(self.ops))),
            roots,
            tuple(self._buffer(buffer, k) for buffer, k in self.buffers.items()),
            tuple(self._facts(atom, name) for atom, name in names.items()),
            context,
            frozenset(aliases | {(j, i) for i, j in aliases}),
            frozenset((i, j) for (i, a), (j, b) in pairs if is_assumed_distinct(a, b)),
            Gap(known.is_passable, frozenset(k for k, b in real if b in known.overwritten)),
        )
        atoms: dict[Atom, Atom] = {each: atom for atom, each in self.parameters.items()}
        atoms |= {each: v for v, each in self.operands.items() if isinstance(each, Variable)}
        return Region(
            _interned(scop),
            tuple(self.ops),
            self.accesses,
            tuple(self.buffers),
            atoms,
            {self.parameters[atom]: name for atom, name in names.items() if name},
            tuple(self.outside),
        )


def _has_iter_args(op: Op) -> bool:
    """Those of a parallel loop are reductions, which stay as they are."""
    assert isinstance(op.data, LoopData)
    last = op.body.terminator
    is_whole = last is not None and len(last.uses) == len(op.data.inits)
    return is_whole and not has_trait(op, Trait.CONCURRENT)


def assumptions_of(region: Region, distinct: Iterable[tuple[int, int]]) -> Assumptions:
    """What a proof assumes, given the pairs of buffers that it takes to be distinct."""
    by_buffer: dict[memory.Buffer, list[Access]] = {}
    for access in region.accesses.values():
        by_buffer.setdefault(access.buffer, []).append(access)
    pairs = [(region.memory_buffer(a), region.memory_buffer(b)) for a, b in sorted(distinct)]
    found = (assumptions_between(by_buffer[a], by_buffer[b]) for a, b in pairs)
    layouts = (assumptions_between(own, own) for own in by_buffer.values())
    return reduce(or_, (*found, *layouts), NO_ASSUMPTIONS)


def region_of(roots: Sequence[Op], surroundings: Surroundings | None = None) -> Region:
    """For valid ops of one block, in their order. Loops around them become parameters."""
    return _Extractor(roots, surroundings or Surroundings()).region()
