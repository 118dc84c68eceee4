"""Records the reads and writes of a program, at the place that the lowering has reached."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import count
from typing import NamedTuple

from affine_lsp.equivalence.model.arithmetic import SELECT
from affine_lsp.equivalence.model.indices import Parameters
from affine_lsp.equivalence.model.program import (
    Misuse,
    Program,
    Requirement,
    View,
    at_subscripts,
)
from affine_lsp.equivalence.model.terms import (
    Apply,
    Buffer,
    Builtin,
    Constant,
    Counter,
    Domain,
    Every,
    Index,
    NotModelled,
    Operation,
    Read,
    Term,
    Trap,
    Write,
)
from affine_lsp.ir.affine import Atom, Expr, constant, variable
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import BOOLEAN, Type
from affine_lsp.polyhedral.scop import range_cases

HISTORY = "calls"  # the key of the scalar that each outside call reads and writes
_NEVER = (constant(-1),)


class Header(NamedTuple):
    """One induction variable, from the greatest of `lower` to below the least of `upper`."""

    loop: Op
    name: str
    lower: Sequence[Expr]
    upper: Sequence[Expr]
    step: int


def indices(exprs: Sequence[Expr]) -> tuple[Term, ...]:
    return tuple(map(Index, exprs))


def select(condition: Term, chosen: Term, other: Term, kind: Type | None) -> Term:
    return Apply(Operation(SELECT, kind), (condition, chosen, other))


class Builder:
    def __init__(self, function: Op, parameters: Parameters) -> None:
        self.program = Program(function)
        self.parameters = parameters
        self.domain = Domain()
        self.guard: Term | None = None  # the conditions on data around this place
        self.history = Buffer("the calls", None, key=HISTORY, contents=Operation(Builtin.INITIAL))
        self.overlapping: dict[Buffer, list[Buffer]] = {}  # what may share memory with each
        self.freed: dict[Buffer, list[tuple[Domain, bool]]] = {}
        self._positions = count()

    def next_position(self) -> int:
        return next(self._positions)

    @contextmanager
    def within(self, domain: Domain, guard: Term | None = None) -> Iterator[None]:
        outer = self.domain, self.guard
        if guard and self.guard:
            guard = select(self.guard, guard, Constant(0, BOOLEAN), BOOLEAN)
        self.domain, self.guard = domain, guard or self.guard
        try:
            yield
        finally:
            self.domain, self.guard = outer

    @contextmanager
    def where(self, cases: Cases) -> Iterator[None]:
        with self.within(self.domain if cases == ((),) else self.domain.where(cases)):
            yield

    @contextmanager
    def every_cell(self, rank: int) -> Iterator[tuple[Expr, ...]]:
        with self.within(self.domain.with_cells(rank)):
            yield self.domain.last(rank)

    @contextmanager
    def loops(self, headers: Sequence[Header]) -> Iterator[list[Term]]:
        """Gives the values of their induction variables."""
        domain = reduce(self._inside, headers, self.domain)
        with self.within(domain):
            yield [Index(each.value) for each in domain.counters[domain.depth - len(headers) :]]

    def _inside(self, outer: Domain, header: Header) -> Domain:
        """A loop with a step counts its trips, which spares isl the remainders."""
        loop, name, lower, upper, step = header
        own = value = variable(outer.depth)
        starts = [ends[0] for each in lower if (ends := each.interval(outer.ranges))]
        stops = [ends[1] - 1 for each in upper if (ends := each.interval(outer.ranges))]
        ends = (max(starts), min(stops)) if starts and stops else None
        if step > 1 and len(lower) == 1:
            value = lower[0] + own * step
            ends = ends and (0, (ends[1] - ends[0]) // step)
            step = 1
        return Domain(
            outer.depth + 1,
            outer,
            range_cases(value, lower, upper, step),
            (*outer.time, constant(self.next_position()), own),
            (*outer.counters, Counter(loop, name, value, has_trait(loop, Trait.CONCURRENT))),
            outer.ranges | ({outer.depth: (ends[0], max(ends))} if ends else {}),
        )

    def scalar(self, name: str, kind: Type | None) -> Buffer:
        """A variable that each iteration of the loops around this place has for itself."""
        return Buffer(name, kind, depth=self.domain.depth, guard=self.guard)

    def read(self, buffer: Buffer, cells: tuple[Expr, ...], op: Op | None) -> Read:
        leading = map(variable, range(buffer.depth))
        read = Read(buffer, (*leading, *cells), self.domain, self.next_position(), op)
        self.program.reads.append(read)
        return read

    def write(self, buffer: Buffer, cells: tuple[Expr, ...], value: Term, op: Op | None) -> None:
        if self.guard and self.guard is not buffer.guard:
            value = select(self.guard, value, self.read(buffer, cells, op), buffer.element)
        leading = map(variable, range(buffer.depth))
        write = Write(buffer, (*leading, *cells), self.domain, self.next_position(), op, value)
        self.program.writes.setdefault(buffer, []).append(write)

    def contents(self, buffer: Buffer, op: Op) -> Every:
        with self.every_cell(buffer.rank) as cells:
            return Every(self.read(buffer, cells, op), self.domain, buffer.rank)

    def clobber(self, buffer: Buffer, causes: Sequence[Term], op: Op) -> None:
        """Each cell becomes some function of its old value and of the causes."""
        with self.every_cell(buffer.rank) as cells:
            operands = (self.read(buffer, cells, op), *causes, *indices(cells))
            operation = Operation(Builtin.CLOBBER, None, (str(buffer.key),))
            self.write(buffer, cells, Apply(operation, operands, op), op)

    def trapping(self, term: Apply) -> Apply:
        history = self.read(self.history, (), term.op)
        term.trap = Trap(self.domain, history, self.guard or Constant(-1, BOOLEAN))
        self.program.traps.append(term)
        return term

    def term_of(self, expr: Expr, leaf: Callable[[Atom], Term], op: Op) -> Term:
        """The value of an affine expression of the op, whose variables `leaf` gives."""
        term = self.parameters.term_of(expr, leaf, divisions := list[Apply]())
        for division in divisions:
            division.op = op
            self.trapping(division)
        return term

    def require(
        self,
        misuse: Misuse,
        margins: Sequence[Expr],
        op: Op,
        buffer: Buffer,
        place: tuple[tuple[Expr, ...], tuple[Expr, ...]] = ((), ()),
    ) -> None:
        intervals = ((margin, margin.interval(self.domain.ranges)) for margin in margins)
        if doubtful := tuple(margin for margin, ends in intervals if not ends or ends[0] < 0):
            self.program.requirements.append(
                Requirement(misuse, doubtful, self.domain, op, not self.guard, buffer, *place)
            )

    def require_alive(self, buffer: Buffer, op: Op) -> None:
        for domain, is_certain in self.freed.get(buffer, ()):
            conditions = []
            while domain.parent and domain.depth == buffer.depth:
                conditions.append(domain.cases)
                domain = domain.parent
            both = self.domain
            for cases in conditions:
                both = both.where(cases)
            self.program.requirements.append(
                Requirement(
                    Misuse.AFTER_FREE, _NEVER, both, op, is_certain and not self.guard, buffer
                )
            )

    def free(self, buffer: Buffer, op: Op) -> None:
        if self.domain.depth != buffer.depth:
            raise NotModelled(op, "frees in a loop what was allocated outside it")
        self.require_alive(buffer, op)
        self.freed.setdefault(buffer, []).append((self.domain, not self.guard))

    def _cells(self, view: View, subscripts: tuple[Expr, ...], op: Op) -> tuple[Expr, ...]:
        buffer, cells = view.buffer, view.locate(subscripts)
        for place in dict.fromkeys([(subscripts, view.sizes), (cells, buffer.sizes)]):
            margins = [e for index, size in zip(*place) for e in (index, size - index - 1)]
            self.require(Misuse.OUT_OF_BOUNDS, margins, op, buffer, place)
        return cells if buffer.layout is None else at_subscripts(buffer.layout, cells)

    def _computed_cells(self, view: View, subscripts: Sequence[Term], op: Op) -> tuple[Term, ...]:
        """For subscripts that are not affine: the cell, then the sizes that it must stay under."""

        def leaf(atom: Atom) -> Term:
            return subscripts[atom.axis] if isinstance(atom, Lane) else Index(variable(atom))

        if view.buffer.layout is not None:
            raise NotModelled(op, "has a subscript that is not affine, into a changed layout")
        cells = (self.term_of(cell, leaf, op) for cell in view.cells)
        return (*cells, *indices(view.buffer.sizes))

    def load(self, view: View, subscripts: Sequence[Term], op: Op) -> Term:
        buffer = view.buffer
        self.require_alive(buffer, op)
        if (exprs := self.parameters.exprs_of(subscripts)) is None:
            operands = (self.contents(buffer, op), *self._computed_cells(view, subscripts, op))
            return self.trapping(Apply(Operation(Builtin.LOOKUP, buffer.element), operands, op))
        cells = self._cells(view, exprs, op)
        is_untouched = not self.domain.depth and buffer not in self.program.writes
        if is_untouched and buffer.contents:  # so a size that is read from memory is a parameter
            return Apply(buffer.contents, indices(cells), op)
        return self.read(buffer, cells, op)

    def store(self, view: View, subscripts: Sequence[Term], value: Term, op: Op) -> None:
        buffer = view.buffer
        self.require_alive(buffer, op)
        if (exprs := self.parameters.exprs_of(subscripts)) is not None:
            cells = self._cells(view, exprs, op)
            self.write(buffer, cells, value, op)
            place = indices(cells)
        else:
            place = self._computed_cells(view, subscripts, op)
            trap = self.trapping(Apply(Operation(Builtin.TUPLE), place, op))
            with self.every_cell(buffer.rank) as cells:
                operands = (self.read(buffer, cells, op), value, trap, *indices(cells))
                update = Apply(Operation(Builtin.UPDATE, buffer.element), operands, op)
                self.write(buffer, cells, update, op)
        cause = Apply(Operation(Builtin.TUPLE, None, (str(buffer.key),)), (value, *place), op)
        for other in self.overlapping.get(buffer, ()):
            self.clobber(other, [cause], op)

    def copy(self, source: View, target: View, op: Op) -> None:
        if self.overlapping.get(target.buffer) and self.overlapping.get(source.buffer):
            raise NotModelled(op, "copies between memrefs that may overlap")
        differences = [a - b for a, b in zip(source.sizes, target.sizes)]
        margins = [*differences, *(-each for each in differences)]
        self.require(Misuse.OUT_OF_BOUNDS, margins, op, target.buffer, (source.sizes, target.sizes))
        if self.overlapping.get(target.buffer):
            whole = [self.contents(source.buffer, op), *indices(source.sizes)]
            cause = Apply(Operation(Builtin.TUPLE), (self.shape(source), self.shape(target)), op)
            for other in self.overlapping[target.buffer]:
                self.clobber(other, [Apply(Operation(str(target.buffer.key))), cause, *whole], op)
        with self.every_cell(len(source.sizes)) as cells, self.where(inside(cells, source.sizes)):
            value = self.load(source, indices(cells), op)
            self.require_alive(target.buffer, op)
            self.write(target.buffer, self._cells(target, cells, op), value, op)
            if source.buffer is target.buffer and isinstance(value, Read):
                self.program.overlaps.append((value, self.program.writes[target.buffer][-1]))

    def shape(self, view: View) -> Term:
        """Which cells of its buffer the view shows."""
        with self.every_cell(len(view.sizes)) as subscripts:
            cell = Apply(Operation(Builtin.TUPLE), indices(view.locate(subscripts)))
            cells = Every(cell, self.domain, len(subscripts))
        return Apply(Operation(Builtin.TUPLE), (cells, *indices(view.sizes)))


def inside(subscripts: Sequence[Expr], sizes: Sequence[Expr]) -> Cases:
    pairs = zip(subscripts, sizes)
    return (tuple((e, False) for index, size in pairs for e in (index, size - index - 1)),)
