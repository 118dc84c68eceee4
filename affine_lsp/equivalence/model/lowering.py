"""Reads a function into a `Program`, with the bodies of its callees in place of their calls."""

from collections.abc import Sequence
from functools import partial

from affine_lsp.equivalence.model.arithmetic import bits_of, wrapped
from affine_lsp.equivalence.model.bindings import Bindings, Meaning, Memref
from affine_lsp.equivalence.model.builder import HISTORY, Builder
from affine_lsp.equivalence.model.control import Control
from affine_lsp.equivalence.model.effects import Effects
from affine_lsp.equivalence.model.indices import negation
from affine_lsp.equivalence.model.interface import Interface, Version, entry_of
from affine_lsp.equivalence.model.memrefs import Memrefs
from affine_lsp.equivalence.model.operations import results_of
from affine_lsp.equivalence.model.program import Output, Program, View
from affine_lsp.equivalence.model.terms import (
    Apply,
    Builtin,
    Constant,
    Index,
    NotModelled,
    Operation,
    Term,
)
from affine_lsp.ir.affine import constant
from affine_lsp.ir.memory.domains import both, is_transparent
from affine_lsp.ir.memory.termination import may_trap
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait, is_known, is_pure
from affine_lsp.ir.ops import Allocation, Block, Computed, Indexing, Op
from affine_lsp.ir.symbols import signature_of
from affine_lsp.ir.types import INDEX, MemRef

MAX_OPS = 200_000
MAX_CALL_DEPTH = 16
_MAX_ALTERNATIVES = 8
_MAX_COEFFICIENT = 2**32  # With a larger one, sizes that do occur make an index wrap around.


def _has_safe_divisor(op: Op, term: Apply) -> bool:
    divisor = term.operands[-1] if has_trait(op, Trait.DIVIDES) and term.operands else None
    return isinstance(divisor, Constant) and divisor.value > 0


def _only_successor(branch: Op) -> Block | None:
    """Where an op goes that does nothing but jump, as inlining leaves them."""
    edges = branch.successors
    if not is_known(branch.name) or len(edges) != 1 or edges[0].uses != tuple(branch.uses):
        return None
    return next((b for b in branch.block.region.blocks if b.label == edges[0].label), None)


class _Lowering:
    """A method that gives None leaves the op to be known by its text."""

    def __init__(self, version: Version, interface: Interface) -> None:
        function = version.function
        self.interface, self.definitions = interface, version.definitions
        self.builder = Builder(function, interface.parameters)
        self.bindings = Bindings(self.builder)
        self.memrefs = Memrefs(self.bindings, interface)
        self.control = Control(self.bindings, self.block)
        self.callers, self.ops_read = [function], 0
        self.globals = {name: interface.global_buffer(name, version) for name in interface.globals}
        self.arguments = interface.arguments(version)
        memrefs = list(dict.fromkeys(a.buffer for a in self.arguments if isinstance(a, View)))
        shared = [*memrefs, *self.globals.values()]
        self.effects = Effects(self.builder, shared)
        if not interface.are_distinct:
            for buffer in shared:
                others = shared if buffer in memrefs else memrefs
                self.builder.overlapping[buffer] = [each for each in others if each is not buffer]

    def block(self, block: Block, arguments: Sequence[Meaning]) -> list[Meaning]:
        """Returns what its terminator hands on."""
        end = self._follow(block, arguments)
        return [self.bindings.meaning(use.value, end) for use in end.uses] if end else []

    def _follow(self, block: Block, arguments: Sequence[Meaning]) -> Op | None:
        """Through any jumps, up to the op that leaves the region."""
        bindings, visited = self.bindings, {block}
        while True:
            bindings.values.update(zip(block.arguments, arguments))
            last = self._up_to_terminator(block)
            if last is None or has_trait(last, Trait.YIELD) or has_trait(last, Trait.RETURN):
                return last
            if (target := _only_successor(last)) is None or target in visited:
                raise NotModelled(last, "branches on a condition or in a cycle")
            block, arguments = target, [bindings.meaning(use.value, last) for use in last.uses]
            visited.add(block)

    def _up_to_terminator(self, block: Block) -> Op | None:
        for op in block.ops:
            self.ops_read += 1
            if self.ops_read > MAX_OPS:
                raise NotModelled(op, f"is past the limit of {MAX_OPS:,} ops, with calls inlined")
            if op.successors or has_trait(op, Trait.TERMINATOR):
                return op
            results = self._modelled(op)
            self.bindings.values.update(
                zip(op.results, self._opaque(op) if results is None else results)
            )
        return None

    def _modelled(self, op: Op) -> Sequence[Meaning] | None:
        effect = effect_of(op)
        if op.regions:
            return self.control.lower(op) if is_transparent(op) else None
        if effect in (Effect.LOAD, Effect.STORE) and isinstance(op.data, Indexing):
            return self.memrefs.transfer(op, op.data)
        if effect is Effect.ALLOCATE and isinstance(op.data, Allocation):
            return [self.memrefs.allocate(op, op.data)]
        if has_trait(op, Trait.ASSERTS):
            return self.effects.assertion(op, self.bindings.term(op.uses[0].value, op))
        if effect is Effect.CALL:
            return self._call(op)
        if effect is Effect.COPY:
            self.memrefs.copy(op)
        elif effect is Effect.FREE:
            self._free(op)
        elif effect is not Effect.HINT:
            return self._pure(op) if is_pure(op) else None
        return []

    def _free(self, op: Op) -> None:
        buffer = self.bindings.view(op.uses[0].value, op).buffer
        if buffer.definition and has_trait(buffer.definition, Trait.ON_STACK):
            raise NotModelled(op, f"frees `{buffer.name}`, which is on the stack")
        self.effects.free(buffer, op)
        if buffer in self.memrefs.pools:
            self.effects.free(self.memrefs.pools[buffer][0], op)

    def _opaque(self, op: Op) -> list[Term]:
        operands = self.bindings.operands(self.definitions.spelling(op).operands, op)
        return self.effects.opaque(op, self.definitions.fingerprint(op), operands)

    def _call(self, op: Op) -> Sequence[Meaning] | None:
        callee, values = self.definitions.resolve(op.symbol, op), [use.value for use in op.uses]
        if callee is None or not any(callee.blocks()):
            return self.effects.outside(op, None, self.bindings.operands(values, op))
        signature = signature_of(callee)
        fits = signature and list(signature.inputs) == [value.type for value in values]
        if not fits or len(callee.regions[0].blocks) > 1:
            return None
        if callee in self.callers or len(self.callers) > MAX_CALL_DEPTH:
            return None
        self.callers.append(callee)
        results = self.block(entry_of(callee), [self.bindings.meaning(v, op) for v in values])
        self.callers.pop()
        return results

    def _pure(self, op: Op) -> Sequence[Meaning] | None:
        if has_trait(op, Trait.NAMES_GLOBAL):
            buffer = self.globals[op.symbol]
            assert buffer.type
            return [Memref.of(View.of(buffer, buffer.type))]
        if has_trait(op, Trait.VIEW):
            return [self.memrefs.view(op)]
        if has_trait(op, Trait.SELECTS) and (chosen := self._select(op)):
            return [chosen]
        if has_trait(op, Trait.SIZE_OF_AXIS):
            return [self.memrefs.dimension(op)]
        if op.symbol or any(self.bindings.is_memref(use.value) for use in op.uses):
            return None
        if any(isinstance(result.type, MemRef) for result in op.results):
            return None
        return self._computed(op)

    def _affine(self, op: Op, data: Computed) -> list[Term]:
        terms = [self.bindings.index(expr, op) for expr in data.exprs]
        if (has_trait(op, Trait.MINIMUM) or has_trait(op, Trait.MAXIMUM)) and terms[1:]:
            return [Apply(Operation(op.name, INDEX), tuple(terms), op)]
        return terms

    def _simplified(self, term: Term) -> Term:
        """`arith` wraps around where an `Index` would not."""
        parameters = self.builder.parameters
        simpler = parameters.simplified(term)
        if simpler is term or not isinstance(simpler, Index):
            return simpler
        if (number := simpler.expr.as_constant) is not None:
            return Index(constant(wrapped(number, bits_of(INDEX))))
        ends = simpler.expr.interval(self.builder.domain.ranges)
        numbers = ends or (simpler.expr.const, *simpler.expr.terms.values())
        if max(map(abs, numbers)) >= (2**63 if ends else _MAX_COEFFICIENT):
            return term
        parameters.may_overflow |= not ends
        return simpler

    def _computed(self, op: Op) -> list[Term]:
        if isinstance(op.data, Computed):
            return self._affine(op, op.data)
        operands = [self.bindings.term(use.value, op) for use in op.uses]
        terms = [self._simplified(term) for term in results_of(op, operands)]
        for term in terms if may_trap(op) else ():
            if isinstance(term, Apply) and not term.trap and not _has_safe_divisor(op, term):
                self.builder.trapping(term).op = op
        return terms

    def _select(self, op: Op) -> Meaning | None:
        """For a condition that is affine."""
        bindings, (condition, first, second) = self.bindings, (use.value for use in op.uses)
        if (cases := bindings.parameters.cases_of(bindings.term(condition, op))) is None:
            return None
        arms = ((cases, first), (negation(cases), second))
        if not bindings.is_memref(first):
            terms = [(each, partial(bindings.term, value, op)) for each, value in arms]
            return bindings.by_cases(op, first.type, terms)
        alternatives = tuple(
            (both(each, inner), view)
            for each, value in arms
            for inner, view in bindings.memref(value, op).alternatives
        )
        return Memref(alternatives) if len(alternatives) <= _MAX_ALTERNATIVES else None

    def _returned(self, view: View, end: Op) -> Term:
        self.effects.expose(view.buffer, end)
        key = str(view.buffer.key)
        if view.type in self.interface.changed_types and view.is_whole and view.type.cells:
            return Apply(Operation(Builtin.TUPLE, None, (key,)))
        return self.effects.reference(view, key)

    def program(self) -> Program:
        builder, function = self.builder, self.callers[0]
        entry, outputs = entry_of(function), builder.program.outputs
        arguments = [Memref.of(a) if isinstance(a, View) else a for a in self.arguments]
        if (end := self._follow(entry, arguments)) is None or not has_trait(end, Trait.RETURN):
            raise NotModelled(end or function, "is not a return that is understood")
        returned = self.bindings.operands([use.value for use in end.uses], end)
        for number, each in enumerate(returned, 1):
            name = "the result" if len(returned) == 1 else f"result {number}"
            term = self._returned(each, end) if isinstance(each, View) else each
            outputs[name] = Output(name, term, builder.domain)
        for buffer in self.effects.exposed:
            contents = builder.contents(buffer, end)
            outputs[str(buffer.key)] = Output(buffer.name, contents.body, contents.domain, buffer)
        history = builder.read(builder.history, (), end)
        outputs[HISTORY] = Output(builder.history.name, history, builder.domain, builder.history)
        self.memrefs.check_pools()
        return builder.program


def program_of(version: Version, interface: Interface) -> Program:
    """Raises `NotModelled` for what neither terms nor an op's text can stand for."""
    return _Lowering(version, interface).program()
