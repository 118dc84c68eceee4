"""Reads a function into a `Program`, with the bodies of its callees in place of their calls."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

from affine_lsp.ir.affine import Atom, Expr, constant, variable
from affine_lsp.ir.memory.accesses import Lane
from affine_lsp.ir.memory.compose import Extent, extent_of
from affine_lsp.ir.memory.domains import MAX_LOOP_DEPTH, Cases, both, is_transparent
from affine_lsp.ir.memory.termination import may_trap
from affine_lsp.ir.memory.views import exact_step
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait, is_pure
from affine_lsp.ir.ops import Allocation, Block, Computed, Condition, Indexing, Loop, Op, Value
from affine_lsp.ir.types import BOOLEAN, INDEX, MemRef, Scalar, Type, Vector
from affine_lsp.polyhedral.equivalence.builder import HISTORY, Builder, select
from affine_lsp.polyhedral.equivalence.effects import Effects
from affine_lsp.polyhedral.equivalence.indices import negation
from affine_lsp.polyhedral.equivalence.interface import Interface, Version, check_memref
from affine_lsp.polyhedral.equivalence.operations import (
    MAX_LANES,
    constant_term,
    lanes_of,
    results_of,
    vector_of,
)
from affine_lsp.polyhedral.equivalence.program import Misuse, Output, Program, View, axes
from affine_lsp.polyhedral.equivalence.spelling import text_of
from affine_lsp.polyhedral.equivalence.terms import (
    Apply,
    Buffer,
    Builtin,
    Constant,
    Index,
    NotModelled,
    Operation,
    Term,
)
from affine_lsp.syntax.lexemes import without_comments

MAX_OPS = 200_000
MAX_CALL_DEPTH = 16
_MAX_ALTERNATIVES = 8
_ALWAYS: Cases = ((),)
_IDENTITIES = {"addf": 0.0, "mulf": 1.0, "addi": 0, "muli": 1, "ori": 0, "xori": 0, "andi": -1}
_find_reductions = re.compile(r"\breduce\s*\(([^)]*)\)").search


@dataclass(frozen=True)
class _Memref:
    """A memref value, which is each of these views where its cases hold."""

    alternatives: tuple[tuple[Cases, View], ...]


_Meaning = Term | _Memref


def _certain(view: View) -> _Memref:
    return _Memref(((_ALWAYS, view),))


class _Lowering:
    def __init__(self, version: Version, interface: Interface) -> None:
        function = version.function
        self.interface, self.definitions = interface, version.definitions
        self.parameters = interface.parameters
        self.builder = Builder(function, self.parameters)
        self.values: dict[Value, _Meaning] = {}
        self.callers, self.ops_read = [function], 0
        self.globals = {name: interface.global_buffer(name, version) for name in interface.globals}
        self.arguments = [interface.argument(v, function) for v in _entry(function).arguments]
        memrefs = [each.buffer for each in self.arguments if isinstance(each, View)]
        shared = [*memrefs, *self.globals.values()]
        self.effects = Effects(self.builder, shared)
        if not interface.are_distinct:
            for buffer in shared:
                others = shared if buffer in memrefs else memrefs
                self.builder.overlapping[buffer] = [each for each in others if each is not buffer]

    # Values.

    def term(self, value: Value, op: Op) -> Term:
        meaning = self.values.get(value)
        if meaning is None or isinstance(meaning, _Memref):
            raise NotModelled(op, f"passes on `{value.spelling}`, which cannot be followed")
        return meaning

    def memref(self, value: Value, op: Op) -> _Memref:
        if not isinstance(meaning := self.values.get(value), _Memref):
            raise NotModelled(op, f"uses `{value.spelling}`, whose memory is not known")
        return meaning

    def view(self, value: Value, op: Op) -> View:
        (_, view), *others = self.memref(value, op).alternatives
        if others:
            raise NotModelled(op, f"uses `{value.spelling}`, which is one of several memrefs")
        return view

    def index(self, expr: Expr, op: Op) -> Term:
        def leaf(atom: Atom) -> Term:
            if isinstance(atom, Extent):
                return Index(self.view(atom.memref, op).sizes[atom.axis])
            if isinstance(atom, Value):
                return self.term(atom, op)
            assert isinstance(atom, int)
            return Index(variable(Lane(atom)))

        return self.parameters.term_of(expr, leaf)

    def affine(self, exprs: Sequence[Expr], op: Op) -> tuple[Expr, ...]:
        found = self.parameters.exprs_of([self.index(expr, op) for expr in exprs])
        if found is None:
            raise NotModelled(op, "has a size, an offset or a stride that is not affine")
        return found

    def _by_cases(
        self, op: Op, kind: Type | None, arms: Sequence[tuple[Cases, Callable[[], Term]]]
    ) -> Term:
        """The value that each arm gives where its cases hold."""
        if len(arms) == 1:
            return arms[0][1]()
        chosen = self.builder.scalar(op.results[0].spelling, kind)
        for cases, compute in arms:
            with self.builder.where(cases):
                self.builder.write(chosen, (), compute(), op)
        return self.builder.read(chosen, (), op)

    # Blocks.

    def block(self, block: Block, arguments: Sequence[_Meaning] = ()) -> list[_Meaning]:
        """Returns what its terminator hands on."""
        self.values.update(zip(block.arguments, arguments))
        for op in block.ops:
            self.ops_read += 1
            if self.ops_read > MAX_OPS:
                raise NotModelled(op, f"is past the limit of {MAX_OPS:,} ops, with calls inlined")
            if has_trait(op, Trait.YIELD) or has_trait(op, Trait.RETURN):
                return [self.values.get(use.value) or self.term(use.value, op) for use in op.uses]
            if op.successors or has_trait(op, Trait.TERMINATOR):
                raise NotModelled(op, "branches between blocks")
            results = self._modelled(op)
            self.values.update(zip(op.results, self._opaque(op) if results is None else results))
        return []

    def _terms(self, meanings: Sequence[_Meaning], op: Op) -> list[Term]:
        terms = [each for each in meanings if not isinstance(each, _Memref)]
        if len(terms) < len(meanings):
            raise NotModelled(op, "hands a memref from one iteration or branch on")
        return terms

    def _modelled(self, op: Op) -> Sequence[_Meaning] | None:
        effect = effect_of(op)
        if op.regions:
            return self._structured(op) if is_transparent(op) else None
        if effect in (Effect.LOAD, Effect.STORE) and isinstance(op.data, Indexing):
            return self._transfer(op, op.data)
        if effect is Effect.ALLOCATE and isinstance(op.data, Allocation):
            return [self._allocate(op, op.data)]
        if effect is Effect.CALL:
            return self._call(op)
        if effect is Effect.COPY:
            self.builder.copy(self.view(op.uses[0].value, op), self.view(op.uses[1].value, op), op)
        elif effect is Effect.FREE:
            self.effects.free(self.view(op.uses[0].value, op).buffer, op)
        elif effect is not Effect.HINT:
            return self._pure(op) if is_pure(op) else None
        return []

    def _operands(self, values: Sequence[Value], op: Op) -> list[Term | View]:
        return [
            self.view(v, op) if isinstance(self.values.get(v), _Memref) else self.term(v, op)
            for v in values
        ]

    def _opaque(self, op: Op) -> list[Term]:
        operands = self._operands(self.definitions.spelling(op).operands, op)
        return self.effects.opaque(op, self.definitions.fingerprint(op), operands)

    def _call(self, op: Op) -> Sequence[_Meaning] | None:
        callee = self.definitions.resolve(op.symbol, op)
        values = [use.value for use in op.uses]
        if callee is None or not callee.regions:
            name = f"{op.symbol} {[use.value.type and _bare(use.value.type) for use in op.uses]}"
            return self.effects.outside(op, name, self._operands(values, op), is_call=True)
        is_simple = callee.name == "func.func" and len(callee.regions[0].blocks) == 1
        if not is_simple or callee in self.callers or len(self.callers) > MAX_CALL_DEPTH:
            return None
        self.callers.append(callee)
        results = self.block(
            _entry(callee), [self.values.get(v) or self.term(v, op) for v in values]
        )
        self.callers.pop()
        return results

    # Pure ops.

    def _pure(self, op: Op) -> Sequence[_Meaning] | None:
        if has_trait(op, Trait.NAMES_GLOBAL):
            buffer = self.globals[op.symbol]
            assert buffer.type
            return [_certain(View.of(buffer, buffer.type))]
        if has_trait(op, Trait.VIEW):
            return self._view(op)
        if has_trait(op, Trait.SELECTS) and (chosen := self._select(op)):
            return [chosen]
        if has_trait(op, Trait.SIZE_OF_AXIS):
            return self._dimension(op)
        if any(isinstance(self.values.get(use.value), _Memref) for use in op.uses):
            return None
        if any(isinstance(result.type, MemRef) for result in op.results) or op.symbol:
            return None
        if not isinstance(op.data, Computed):
            terms = results_of(op, [self.term(use.value, op) for use in op.uses])
        else:
            terms = [self.index(expr, op) for expr in op.data.exprs]
            if (has_trait(op, Trait.MINIMUM) or has_trait(op, Trait.MAXIMUM)) and len(terms) > 1:
                terms = [Apply(Operation(op.name, INDEX), tuple(terms), op)]
        terms = [self.parameters.simplified(term) for term in terms]
        for term in terms if may_trap(op) else ():
            if isinstance(term, Apply) and not term.trap and not _has_safe_divisor(op, term):
                self.builder.trapping(term).op = op
        return terms

    def _dimension(self, op: Op) -> list[Term]:
        axis = self.index(op.data.exprs[0], op) if isinstance(op.data, Computed) else None
        axis = axis or self.term(op.uses[-1].value, op)
        number = axis.expr.as_constant if isinstance(axis, Index) else None
        sizes = self.view(op.uses[0].value, op).sizes
        if number is None or not 0 <= number < len(sizes):
            raise NotModelled(op, "asks for an axis that is not a constant")
        return [Index(sizes[number])]

    def _select(self, op: Op) -> _Meaning | None:
        condition, first, second = (use.value for use in op.uses)
        if (cases := self.parameters.cases_of(self.term(condition, op))) is None:
            return None
        arms = ((cases, first), (negation(cases), second))
        if not isinstance(first.type, MemRef):
            terms = [(each, lambda v=value: self.term(v, op)) for each, value in arms]
            return self._by_cases(op, first.type, terms)
        alternatives = tuple(
            (both(each, inner), view)
            for each, value in arms
            for inner, view in self.memref(value, op).alternatives
        )
        return _Memref(alternatives) if len(alternatives) <= _MAX_ALTERNATIVES else None

    # Memory.

    def _allocate(self, op: Op, data: Allocation) -> _Memref:
        kind, builder = op.results[0].type, self.builder
        if not isinstance(kind, MemRef):
            raise NotModelled(op, "has a type that was not read")
        check_memref(kind, op)
        given = iter(self.affine([use.value.expr for use in data.sizes], op))
        sizes = tuple(next(given) if size is None else constant(size) for size in kind.shape or ())
        buffer = Buffer(op.results[0].spelling, kind.element, sizes, kind, builder.domain.depth)
        buffer.layout = self.interface.layout_of(kind, op)
        buffer.definition, buffer.guard = op, builder.guard
        builder.require(Misuse.NEGATIVE_SIZE, sizes, op, buffer)
        return _certain(View.of(buffer, kind))

    def _view(self, op: Op) -> list[_Memref]:
        value = op.results[0]
        kind, step = value.type, exact_step(value)
        if isinstance(kind, MemRef) and kind.shape is None and has_trait(op, Trait.RENAMING_VIEW):
            return [self.memref(op.uses[0].value, op)]
        if step is None or not isinstance(kind, MemRef) or has_trait(op, Trait.RETYPES):
            raise NotModelled(op, "is a view whose cells cannot be followed")
        parents = self.memref(step.parent, op).alternatives
        if has_trait(op, Trait.FROM_BASE) and not all(view.is_whole for _, view in parents):
            raise NotModelled(op, "reinterprets a part of a buffer")
        sizes = self.affine([extent_of(value, axis) for axis in range(len(kind.shape or ()))], op)
        cells = axes(len(sizes)) if step.cells is None else self.affine(step.cells, op)
        views = ((cases, View(v.buffer, v.locate(cells), sizes, kind)) for cases, v in parents)
        return [_Memref(tuple(views))]

    def _transfer(self, op: Op, data: Indexing) -> list[Term]:
        reference, builder = data.references[0], self.builder
        alternatives = self.memref(reference.memref.value, op).alternatives
        is_load = effect_of(op) is Effect.LOAD
        kind, element = (
            op.result_types[0] if is_load else op.uses[0].type,
            alternatives[0][1].type.element,
        )
        vector = kind if isinstance(kind, Vector) and kind != element else None
        shape = vector.shape if vector else ()
        if kind != element and (not vector or len(shape) > len(reference.exprs)):
            raise NotModelled(op, "moves a vector whose lanes cannot be followed")
        if math.prod(shape) > MAX_LANES:
            raise NotModelled(op, f"moves more lanes than the limit of {MAX_LANES}")
        padding = (0,) * (len(reference.exprs) - len(shape))
        places = [
            [self.index(expr + shift, op) for expr, shift in zip(reference.exprs, padding + lane)]
            for lane in product(*map(range, shape))
        ]
        if is_load:
            lanes = []
            for place in places:
                loads = [(c, lambda v=v, p=place: builder.load(v, p, op)) for c, v in alternatives]
                lanes.append(self._by_cases(op, element, loads))
            return [vector_of(lanes, vector)] if vector else lanes
        stored = self.term(op.uses[0].value, op)
        for cases, view in alternatives:
            with builder.where(cases):
                for place, lane in zip(places, lanes_of(stored, vector) if vector else [stored]):
                    builder.store(view, place, lane, op)
        return []

    # Control.

    def _structured(self, op: Op) -> Sequence[_Meaning] | None:
        if isinstance(op.data, Loop):
            return self._loop(op, op.data)
        if has_trait(op, Trait.RUNS_ONCE):
            return self._terms(self.block(op.body), op)
        if isinstance(op.data, Condition):
            terms = [self.index(expr, op) for expr, _ in op.data.constraints]
            if (exprs := self.parameters.exprs_of(terms)) is None:
                return None
            return self._branch(op, (tuple(zip(exprs, (eq for _, eq in op.data.constraints))),))
        if op.name != "scf.if":
            return None
        condition = self.term(op.uses[0].value, op)
        cases = self.parameters.cases_of(condition)
        return self._predicated(op, condition) if cases is None else self._branch(op, cases)

    def _branch(self, op: Op, cases: Cases) -> list[Term]:
        builder = self.builder
        results = [builder.scalar(result.spelling, result.type) for result in op.results]
        for block, arm in zip(op.blocks(), (cases, negation(cases))):
            with builder.where(arm):
                for result, term in zip(results, self._terms(self.block(block), op)):
                    builder.write(result, (), term, op)
        return [builder.read(result, (), op) for result in results]

    def _predicated(self, op: Op, condition: Term) -> list[Term]:
        """Both arms run, and each write keeps the old value unless its arm is taken."""
        opposite = select(condition, Constant(0, BOOLEAN), Constant(-1, BOOLEAN), BOOLEAN)
        arms = []
        for block, guard in zip(op.blocks(), (condition, opposite)):
            with self.builder.within(self.builder.domain, guard):
                arms.append(self._terms(self.block(block), op))
        return [select(condition, a, b, kind) for kind, a, b in zip(op.result_types, *arms)]

    def _bounds(self, exprs: Sequence[Expr], extreme: str, op: Op) -> list[Expr] | None:
        parts = [self.parameters.bounds_of(self.index(expr, op), extreme) for expr in exprs]
        return None if None in parts else [expr for part in parts for expr in part or ()]

    def _loop(self, op: Op, data: Loop) -> list[Term] | None:
        builder, is_parallel = self.builder, has_trait(op, Trait.CONCURRENT)
        if builder.domain.depth + len(data.dims) > MAX_LOOP_DEPTH:
            raise NotModelled(op, f"is nested deeper than the limit of {MAX_LOOP_DEPTH} loops")
        headers = []
        for dim in data.dims:
            if dim.variable.type != INDEX:
                return None
            lower, upper = self._bounds(dim.lower, "max", op), self._bounds(dim.upper, "min", op)
            step = self.index(dim.step, op)
            stride = (step.expr.as_constant or 0) if isinstance(step, Index) else 0
            if not lower or not upper or stride <= 0:
                return None
            headers.append((dim.variable.spelling, (lower, upper), stride))
        reductions = _reductions(op) if is_parallel else []
        if is_parallel and (data.inits or len(reductions) != len(op.results)):
            return None
        names = op.results if is_parallel else op.body.arguments[len(data.dims) :]
        carried = [builder.scalar(name.spelling, name.type) for name in names]
        inits = [self.term(use.value, op) for use in data.inits] + [i for _, i in reductions]
        for buffer, init in zip(carried, inits):
            buffer.is_reduction = is_parallel
            builder.write(buffer, (), init, op)
        domain = builder.domain
        for header in headers:
            with builder.within(domain):
                domain = builder.loop_domain(op, *header, is_parallel)
        with builder.within(domain):
            counters = domain.counters[len(domain.counters) - len(headers) :]
            olds = [builder.read(buffer, (), op) for buffer in carried]
            arguments: list[Term] = [*(Index(counter.value) for counter in counters), *olds]
            news = self._terms(self.block(op.body, arguments), op)
            if is_parallel:
                news = [
                    Apply(r, (old, new), op) for (r, _), old, new in zip(reductions, olds, news)
                ]
            for buffer, new in zip(carried, news):
                builder.write(buffer, (), new, op.body.terminator)
        return [builder.read(buffer, (), op) for buffer in carried]

    # The function.

    def program(self) -> Program:
        builder, function = self.builder, self.callers[0]
        arguments = [_certain(each) if isinstance(each, View) else each for each in self.arguments]
        returned, outputs = self.block(_entry(function), arguments), builder.program.outputs
        end = _entry(function).terminator or function
        for number, (meaning, use) in enumerate(zip(returned, end.uses), 1):
            if isinstance(meaning, _Memref):
                view = self.view(use.value, end)
                self.effects.expose(view.buffer, end)
                meaning = self._returned(view)
            name = "the result" if len(returned) == 1 else f"result {number}"
            outputs[name] = Output(name, meaning, builder.domain)
        for buffer in self.effects.exposed:
            if buffer not in builder.freed or buffer.contents:
                contents = builder.contents(buffer, end)
                outputs[str(buffer.key)] = Output(
                    buffer.name, contents.body, contents.domain, buffer
                )
        history = builder.read(builder.history, (), end)
        outputs[HISTORY] = Output(builder.history.name, history, builder.domain, builder.history)
        return builder.program

    def _returned(self, view: View) -> Term:
        key = str(view.buffer.key)
        if view.type in self.interface.changed_types and view.is_whole and view.type.cells:
            return Apply(Operation(Builtin.TUPLE, None, (key,)))
        return self.effects.reference(view, key)


def _bare(kind: Type) -> str:
    """The same for each spelling of a type."""
    return re.sub(r"text=(['\"]).*?\1, ", "", repr(kind))


def _has_safe_divisor(op: Op, term: Apply) -> bool:
    divisor = term.operands[-1] if has_trait(op, Trait.DIVIDES) else None
    return isinstance(divisor, Constant) and divisor.value > 0


def _entry(function: Op) -> Block:
    entry = function.body
    if entry.label_offset == 0 and entry.unit:
        function.scope.document.op(entry.unit)  # a label declares its arguments once it is read
    return entry


def _reductions(loop: Op) -> list[tuple[Operation, Term]]:
    """For each result of a parallel loop, how it is combined and what it starts from."""
    found = _find_reductions(without_comments(text_of(loop)).partition("{")[0])
    reductions = []
    for name, kind in zip(re.findall(r"\w+", found[1]) if found else (), loop.result_types):
        if isinstance(kind, Scalar) and name != "assign":
            flags = ("fastmath<reassoc>",) if kind.is_float else ()
            start: Term = Apply(Operation(Builtin.OPAQUE, kind, (f"identity of {name}",)))
            if name in _IDENTITIES and kind != BOOLEAN:
                start = constant_term(_IDENTITIES[name], kind)
            reductions.append((Operation(f"arith.{name}", kind, flags), start))
    return reductions


def program_of(version: Version, interface: Interface) -> Program:
    """Raises `NotModelled` for what neither terms nor an op's text can stand for."""
    return _Lowering(version, interface).program()
