"""Lowers what loops have in common: values that are carried, and the test of a `while`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from affine_lsp.equivalence.lowering.meanings import Meaning, Memref, Variable
from affine_lsp.equivalence.lowering.ranges import Range, check_depth, enough_trips
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.model.integers import expr_of, related
from affine_lsp.equivalence.model.piecewise import at_least_zero, conjunction, decided, substitute
from affine_lsp.equivalence.model.terms import (
    Apply,
    Index,
    NotModelled,
    Read,
    op_of,
    subterms,
    type_of,
)
from affine_lsp.ir.affine import Atom, Expr, constant, divide
from affine_lsp.ir.memory.compose import compose, integer_of
from affine_lsp.ir.op_table import is_pure
from affine_lsp.ir.ops import IntegerComparison, Op, Value
from affine_lsp.ir.types import INDEX

Formula = Callable[[Expr], Expr]  # It gives a value after so many trips.
_MAX_TURNS = 4
_OPPOSITES = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


def _note_promises(state: Lowering, meaning: Meaning, op: Op) -> None:
    """A formula stands for this index. It has no flags, so those that may give poison are noted."""
    for term in subterms([meaning] if isinstance(meaning, Apply) else []):
        is_open = isinstance(term, Apply) and term.operation.flags and term.expr is None
        if is_open and type_of(term) == INDEX:
            state.builder.trapping(term, op_of(term) or op)


class Carried:
    """Holds the values that one iteration hands to the next. Memrefs may only change places."""

    def __init__(
        self, state: Lowering, op: Op, values: Sequence[Value], inits: Sequence[Meaning]
    ) -> None:
        self._state, self._op, self.values, self.inits = state, op, values, inits
        self.holders = [
            init
            if isinstance(init, Memref)
            else Variable(state.builder, value.spelling, value.type, init, op)
            for value, init in zip(values, inits)
        ]
        self.formulas: dict[Value, Formula] = {}
        self.turns: dict[Value, list[Memref]] = {}  # These memrefs take turns in the argument.

    def get(self, trips: Expr | None = None) -> list[Meaning]:
        state = self._state
        meanings = [
            each if isinstance(each, Memref) else each.get(self._op) for each in self.holders
        ]
        for number, (value, meaning) in enumerate(zip(self.values, meanings)):
            if trips is not None and value in self.turns:
                meanings[number] = self._in_turn(self.turns[value], trips)
            if trips is not None and value in self.formulas and isinstance(meaning, Read):
                state.formulas[meaning] = self.formulas[value](trips)
        return meanings

    def _in_turn(self, memrefs: Sequence[Memref], trips: Expr) -> Memref:
        turn = self._state.builder.affine(divide("mod", trips, constant(len(memrefs))))
        if turn is None:
            raise NotModelled(self._op, "swaps memrefs a number of times that depends on data")
        alternatives = (
            (decided(conjunction(related("eq", turn - number), cases)), view)
            for number, memref in enumerate(memrefs)
            for cases, view in memref.alternatives
        )
        return Memref(tuple((cases, view) for cases, view in alternatives if cases))

    def set(self, meanings: Sequence[Meaning], op: Op) -> None:
        for value, holder, meaning in zip(self.values, self.holders, meanings):
            if value in self.formulas:
                _note_promises(self._state, meaning, op)
            if isinstance(holder, Variable) and not isinstance(meaning, Memref):
                holder.set(meaning, op)
            elif holder != meaning and value not in self.turns:
                raise NotModelled(self._op, "hands another memref to its next iteration")


@dataclass(frozen=True)
class Recurrences:
    """Tells how a loop's arguments change from one iteration to the next, by its text alone."""

    state: Lowering
    op: Op
    nexts: Mapping[Value, Value]  # Each argument gets this value for the next iteration.
    is_inside: Callable[[Value], bool]
    aliases: Mapping[Value, Value] = field(
        default_factory=dict
    )  # These are arguments by other names.

    def symbolic(self, value: Value, is_step: bool = False) -> Expr:
        """Returns an integer over the values of the loop, with all others evaluated.

        A narrow sum may wrap around, so it counts only for a step, whose range is checked.
        """
        op, expr = value.op, value.expr
        if self.is_inside(value) and value.type == INDEX:
            expr = compose(expr)
        elif is_step and op and op.is_modelled and op.name == "arith.addi" and not op.flags:
            expr = op.uses[0].value.expr + op.uses[1].value.expr

        def leaf(atom: Atom) -> Expr | None:
            assert isinstance(atom, Value)
            if not self.is_inside(atom):
                return self.state.expr(atom.expr, self.op)
            number = integer_of(atom)
            return self.aliases.get(atom, atom).expr if number is None else constant(number)

        if not all(isinstance(atom, Value) for atom in expr.variables()):
            return value.expr
        return expr.substitute(leaf)

    def invariant(self, expr: Expr) -> Expr | None:
        return None if any(isinstance(atom, Value) for atom in expr.variables()) else expr

    def increment(self, argument: Value) -> Expr | None:
        if argument not in self.nexts:
            return None
        return self.invariant(self.symbolic(self.nexts[argument], is_step=True) - argument.expr)

    def cycle_of(self, argument: Value) -> list[Value]:
        """Returns the arguments whose first values it gets in turn, if they only change places."""
        cycle = [argument]
        while (following := self.nexts.get(cycle[-1])) and len(cycle) <= _MAX_TURNS:
            if (following := self.aliases.get(following, following)) is argument:
                return cycle
            cycle.append(following)
        return []

    def add_formulas(self, carried: Carried, known: dict[Value, Formula]) -> None:
        """Finds the indices that grow evenly, or that follow from others as in a pipeline.

        It also finds the memrefs that change places.
        """
        inits = dict(zip(carried.values, carried.inits))
        for value in carried.values:
            turns = [inits.get(each) for each in self.cycle_of(value)]
            if turns[1:] and all(isinstance(each, Memref) for each in turns):
                carried.turns[value] = [each for each in turns if isinstance(each, Memref)]
        for _ in carried.values:
            for value, init in zip(carried.values, carried.inits):
                is_open = value.type == INDEX and value in self.nexts and value not in known
                if is_open and isinstance(init, Index | Apply | Read):
                    first = substitute(expr_of(init), self.state.formulas.get)
                    if formula := self._formula(value, first, known):
                        known[value] = carried.formulas[value] = formula

    def _formula(self, value: Value, first: Expr, known: Mapping[Value, Formula]) -> Formula | None:
        builder, increment = self.state.builder, self.increment(value)
        if increment is not None:
            builder.parameters.may_overflow = True
            return lambda trips: first + trips * increment
        following = self.symbolic(self.nexts[value])
        inputs = [atom for atom in following.variables() if isinstance(atom, Value)]
        if not all(each in known for each in inputs):
            return None

        def formula(trips: Expr) -> Expr:
            earlier: dict[Atom, Expr] = {each: known[each](trips - 1) for each in inputs}
            later = following.substitute(earlier.get)
            return builder.integers.selected(at_least_zero(trips - 1), later, first)

        return formula


@dataclass(frozen=True)
class While:
    """This loop binds its arguments, runs its test, and then runs its body or what follows."""

    op: Op
    arguments: Sequence[Value]
    test: Sequence[Op]
    condition: Value
    continues_if: bool
    recurrences: Recurrences
    body: Callable[[], Sequence[Meaning]]  # It returns the arguments of the next iteration.


def _run_test(state: Lowering, loop: While, arguments: Sequence[Meaning]) -> None:
    state.bind(loop.arguments, arguments)
    for op in loop.test:
        state.lower_op(state, op)


def _counter(state: Lowering, loop: While, inits: Sequence[Meaning]) -> tuple[Value, Range] | None:
    """Finds the argument that grows until it meets a bound."""
    comparison = loop.condition.op
    if (
        not comparison
        or not isinstance(comparison.data, IntegerComparison)
        or comparison not in loop.test
    ):
        return None
    predicate, (left, right) = comparison.data.predicate, (use.value for use in comparison.uses)
    if (relation := predicate[-2:]) not in _OPPOSITES or not all(map(is_pure, loop.test)):
        return None
    relation = relation if loop.continues_if else _OPPOSITES[relation]
    if left not in loop.arguments:
        left, right, relation = right, left, _MIRRORED[relation]
    step = loop.recurrences.increment(left)
    bound = loop.recurrences.invariant(loop.recurrences.symbolic(right))
    if step is None or bound is None:
        return None
    init = inits[loop.arguments.index(left)]
    assert isinstance(init, Index | Apply | Read)
    first = substitute(expr_of(init), state.formulas.get)
    ends = [state.builder.affine(first) or first, bound]
    if is_unsigned := predicate.startswith("u"):
        ends = [state.builder.integers.unsigned(each, left.type) for each in ends]
    if counts_down := relation.startswith("g"):
        ends, step = [-each for each in ends], -step
    upper = ends[1] + int(relation.endswith("e"))
    values = Range(ends[0], upper, step, left.type, is_unsigned, counts_down)
    return (left, values) if values.can_be_followed(state.builder) else None


def _counted(
    state: Lowering, loop: While, inits: Sequence[Meaning], counter: Value, values: Range
) -> None:
    builder, position = state.builder, loop.arguments.index(counter)
    others = [each for each in loop.arguments if each is not counter]
    carried = Carried(state, loop.op, others, [*inits[:position], *inits[position + 1 :]])
    loop.recurrences.add_formulas(carried, {counter: lambda trips: values.at(builder, trips)})
    with values.iterations(state, loop.op) as (value, trip):
        arguments = carried.get(trip)
        _run_test(state, loop, [*arguments[:position], value, *arguments[position:]])
        nexts = loop.body()
        _note_promises(state, nexts[position], loop.op)
        carried.set([*nexts[:position], *nexts[position + 1 :]], loop.op)
    arguments, last = carried.get(values.trips), builder.term_of(values.at(builder, values.trips))
    _run_test(state, loop, [*arguments[:position], last, *arguments[position:]])
    _note_promises(state, state.meaning(loop.condition, loop.op), loop.op)


def _uncounted(state: Lowering, loop: While, inits: Sequence[Meaning]) -> None:
    """Each iteration is an event, since both versions have to go on equally long."""
    builder, op = state.builder, loop.op
    check_depth(builder, op)
    _run_test(state, loop, inits)
    state.memory.forget_masks()  # The test runs again, and may then park another.
    tested = set(loop.test)
    results = (result for each in loop.test for result in each.results)
    needed = [each for each in results if any(use.op not in tested for use in each.uses)]
    values = [*loop.arguments, *needed]
    carried = Carried(state, op, values, [state.meaning(each, op) for each in values])
    with enough_trips(builder, op):
        state.bind(values, carried.get())
        with builder.guarded(state.term(loop.condition, op), loop.continues_if):
            state.effects.event(op, ("another iteration",))
            with state.effects.iteration(op):
                _run_test(state, loop, loop.body())
            carried.set([state.meaning(each, op) for each in values], op)
    state.bind(values, carried.get())


def lower_while(state: Lowering, loop: While, inits: Sequence[Meaning]) -> None:
    """Leaves the arguments and the results of the test as they are when the loop ends."""
    if counted := _counter(state, loop, inits):
        _counted(state, loop, inits, *counted)
    else:
        _uncounted(state, loop, inits)
