"""Lowers loops and conditionals. Each method gives None for an op whose control is not affine."""

import re
from collections.abc import Callable, Sequence

from affine_lsp.equivalence.model.bindings import Bindings, Meaning, Memref
from affine_lsp.equivalence.model.builder import Header, select
from affine_lsp.equivalence.model.indices import negation
from affine_lsp.equivalence.model.operations import constant_term
from affine_lsp.equivalence.model.spelling import text_of
from affine_lsp.equivalence.model.terms import (
    Apply,
    Buffer,
    Builtin,
    Constant,
    Index,
    NotModelled,
    Operation,
    Term,
)
from affine_lsp.ir.affine import Expr
from affine_lsp.ir.memory.domains import MAX_LOOP_DEPTH, Cases, both
from affine_lsp.ir.op_table import MAXIMA, MINIMA, Trait, has_trait
from affine_lsp.ir.ops import Block, Condition, Loop, LoopDim, Op, Switch, Value
from affine_lsp.ir.types import BOOLEAN, INDEX, Scalar
from affine_lsp.syntax.lexemes import without_comments

BlockReader = Callable[[Block, Sequence[Meaning]], list[Meaning]]
_Update = Callable[[list[Term], list[Term]], list[Term]]  # from the carried and the yielded values
_MAX_SWITCH_CASES = 6
_IDENTITIES = {"addf": 0.0, "mulf": 1.0, "addi": 0, "muli": 1, "ori": 0, "xori": 0, "andi": -1}
_find_reductions = re.compile(r"\breduce\s*\(([^)]*)\)").search


def _reductions(loop: Op) -> list[tuple[Operation, Term]]:
    """For each result of a parallel loop, how it is combined and what it starts from."""
    found = _find_reductions(without_comments(text_of(loop)).partition("{")[0])
    reductions = []
    for name, kind in zip(re.findall(r"\w+", found[1]) if found else (), loop.result_types):
        if isinstance(kind, Scalar) and name != "assign":
            flags = ("fastmath<reassoc>",) if kind.is_float else ()  # its order is not fixed
            start: Term = Apply(Operation(Builtin.OPAQUE, kind, (f"identity of {name}",)))
            if name in _IDENTITIES and kind != BOOLEAN:
                start = constant_term(_IDENTITIES[name], kind)
            reductions.append((Operation(f"arith.{name}", kind, flags), start))
    return reductions


class Control:
    def __init__(self, bindings: Bindings, read_block: BlockReader) -> None:
        self._bindings, self._builder = bindings, bindings.builder
        self._parameters, self._read_block = bindings.parameters, read_block

    def _yielded(self, op: Op, block: Block, arguments: Sequence[Term] = ()) -> list[Term]:
        meanings = self._read_block(block, arguments)
        terms = [each for each in meanings if not isinstance(each, Memref)]
        if len(terms) < len(meanings):
            raise NotModelled(op, "hands a memref on from an iteration or a branch")
        return terms

    def lower(self, op: Op) -> list[Term] | None:
        data, bindings = op.data, self._bindings
        if isinstance(data, Loop):
            return self._loop(op, data)
        if has_trait(op, Trait.RUNS_ONCE):
            return self._yielded(op, op.body)
        if isinstance(data, Switch):
            return self._switch(op, data)
        if isinstance(data, Condition):
            exprs = self._parameters.exprs_of([bindings.index(e, op) for e, _ in data.constraints])
            if exprs is None:
                return None
            holds = (tuple(zip(exprs, (is_equality for _, is_equality in data.constraints))),)
            return self._branch(op, (holds, negation(holds)))
        if len(op.uses) != 1 or op.uses[0].value.type != BOOLEAN:
            return None
        condition = bindings.term(op.uses[0].value, op)
        if (cases := self._parameters.cases_of(condition)) is None:
            return self._predicated(op, condition)
        return self._branch(op, (cases, negation(cases)))

    def _switch(self, op: Op, data: Switch) -> list[Term] | None:
        value = self._parameters.expr_of(self._bindings.term(op.uses[0].value, op))
        numbers = [number for number in data.cases if number is not None]
        if value is None or len(numbers) > _MAX_SWITCH_CASES or len(set(numbers)) < len(numbers):
            return None
        arms: dict[int | None, Cases] = {k: (((value - k, True),),) for k in numbers}
        default: Cases = ((),)
        for cases in arms.values():
            default = both(default, negation(cases))
        return self._branch(op, [arms.get(number, default) for number in data.cases])

    def _branch(self, op: Op, arms: Sequence[Cases]) -> list[Term]:
        builder = self._builder
        results = [builder.scalar(result.spelling, result.type) for result in op.results]
        for block, cases in zip(op.blocks(), arms):
            with builder.where(cases):
                for result, term in zip(results, self._yielded(op, block)):
                    builder.write(result, (), term, op)
        return [builder.read(result, (), op) for result in results]

    def _predicated(self, op: Op, condition: Term) -> list[Term]:
        """Both arms run, and each write keeps the old value unless its arm is taken."""
        opposite = select(condition, Constant(0, BOOLEAN), Constant(-1, BOOLEAN), BOOLEAN)
        arms = []
        for block, guard in zip(op.blocks(), (condition, opposite)):
            with self._builder.within(self._builder.domain, guard):
                arms.append(self._yielded(op, block))
        return [select(condition, a, b, kind) for kind, a, b in zip(op.result_types, *arms)]

    def _bounds(self, exprs: Sequence[Expr], extremes: frozenset[str], op: Op) -> list[Expr]:
        terms = (self._bindings.index(expr, op) for expr in exprs)
        parts = [self._parameters.bounds_of(term, extremes) for term in terms]
        return [] if None in parts else [expr for part in parts for expr in part or ()]

    def _header(self, op: Op, dim: LoopDim) -> Header | None:
        if dim.variable.type != INDEX:
            return None
        lower, upper = self._bounds(dim.lower, MAXIMA, op), self._bounds(dim.upper, MINIMA, op)
        step = self._bindings.index(dim.step, op)
        stride = (step.expr.as_constant or 0) if isinstance(step, Index) else 0
        is_affine = lower and upper and stride > 0
        return Header(op, dim.variable.spelling, lower, upper, stride) if is_affine else None

    def _loop(self, op: Op, data: Loop) -> list[Term] | None:
        if self._builder.domain.depth + len(data.dims) > MAX_LOOP_DEPTH:
            raise NotModelled(op, f"is nested deeper than the limit of {MAX_LOOP_DEPTH} loops")
        headers = list(filter(None, (self._header(op, dim) for dim in data.dims)))
        if len(headers) < len(data.dims):
            return None
        if not has_trait(op, Trait.CONCURRENT):
            return self._sequential(op, data, headers)
        return self._parallel(op, headers) if has_trait(op, Trait.AFFINE_LOOP) else None

    def _sequential(self, op: Op, data: Loop, headers: Sequence[Header]) -> list[Term] | None:
        if len(op.results) != len(data.inits):
            return None
        inits = [self._bindings.term(use.value, op) for use in data.inits]
        carried = self._variables(op, op.body.arguments[len(headers) :], inits)
        return self._iterate(op, headers, carried, lambda olds, news: news)

    def _parallel(self, op: Op, headers: Sequence[Header]) -> list[Term] | None:
        reductions = _reductions(op)
        if len(op.results) != len(reductions):
            return None
        totals = self._variables(op, op.results, [start for _, start in reductions])
        for total in totals:
            total.is_reduction = True

        def combine(olds: list[Term], news: list[Term]) -> list[Term]:
            return [Apply(r, (a, b), op) for (r, _), a, b in zip(reductions, olds, news)]

        return self._iterate(op, headers, totals, combine)

    def _variables(self, op: Op, names: Sequence[Value], inits: Sequence[Term]) -> list[Buffer]:
        """Scalars that hold what one iteration hands to the next."""
        scalars = [self._builder.scalar(name.spelling, name.type) for name in names]
        for scalar, init in zip(scalars, inits):
            self._builder.write(scalar, (), init, op)
        return scalars

    def _iterate(
        self, op: Op, headers: Sequence[Header], carried: Sequence[Buffer], update: _Update
    ) -> list[Term]:
        builder = self._builder
        with builder.loops(headers) as variables:
            olds: list[Term] = [builder.read(buffer, (), op) for buffer in carried]
            news = self._yielded(op, op.body, [*variables, *olds])
            for buffer, new in zip(carried, update(olds, news)):
                builder.write(buffer, (), new, op.body.terminator)
        return [builder.read(buffer, (), op) for buffer in carried]
