"""Computes the values of terms on one instance, following only the dataflow that they need."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast
from zlib import crc32

import islpy as isl

from affine_lsp.ir.affine import Division, Expr
from affine_lsp.ir.types import INDEX, Scalar, Type
from affine_lsp.polyhedral.budget import next_step, spend
from affine_lsp.polyhedral.equivalence import arithmetic
from affine_lsp.polyhedral.equivalence.arithmetic import SELECT, Number, bits_of, is_number
from affine_lsp.polyhedral.equivalence.flow import Flow, Source
from affine_lsp.polyhedral.equivalence.sets import Point, parameters_of, with_parameters
from affine_lsp.polyhedral.equivalence.terms import (
    Apply,
    Buffer,
    Builtin,
    Constant,
    Every,
    Index,
    Read,
    Term,
)
from affine_lsp.polyhedral.sets.expressions import from_aff
from affine_lsp.polyhedral.sets.points import Points

Run = tuple[Term, Point]  # a term in one iteration, which may have further counters at its end
Value = Number | None
_CHARGE, _BATCH = 3, 1024  # a term takes about as long as this many of isl's operations
_DIAGONAL = 64  # keeps factorizations of a matrix away from NaN


class UnknownParameter(Exception):
    """A value depends on a parameter that the instance does not give."""


@dataclass(frozen=True)
class Instance:
    """The inputs of one run. What it does not give is made up from the seed."""

    parameters: Mapping[str, int] = field(default_factory=dict)
    arguments: Mapping[str, int] = field(default_factory=dict)  # integers, by their keys
    seed: int | None = None  # with None, all other inputs are unknown
    is_tame: bool = True  # floats are positive, and integers small
    has_zero_divisor: bool = False  # so some parameters are made up, and no output counts

    def made_up(self, name: str, cell: Sequence[Any], kind: Type | None) -> Value:
        if self.seed is None or not isinstance(kind, Scalar) or not is_number(kind):
            return None
        noise = crc32(repr((self.seed, name, *cell)).encode(errors="replace")) ** 2 % 1_000_003
        if not kind.is_float:
            is_small = self.is_tame or kind == INDEX
            return arithmetic.wrapped(noise % 4 if is_small else noise % 2001 - 1000, bits_of(kind))
        value = noise / 500_000 + (0.25 if self.is_tame else -1)
        is_diagonal = self.is_tame and len(cell) == 2 and cell[0] == cell[1]
        return arithmetic.rounded(value + _DIAGONAL * is_diagonal, kind.name)


def _python(expr: Expr, parameters: Mapping[str, int]) -> str:
    parts = [str(expr.const)]
    for atom, factor in expr.terms.items():
        if isinstance(atom, Division):
            left, right = _python(atom.left, parameters), atom.right.const
            forms = {"mod": "({} % {})", "floordiv": "({} // {})", "ceildiv": "-(-{} // {})"}
            text = forms[atom.kind].format(left, right)
        elif isinstance(atom, int) or atom in parameters:
            text = f"p[{atom}]" if isinstance(atom, int) else str(parameters[str(atom)])
        else:
            raise UnknownParameter
        parts.append(f"{factor} * {text}")
    return f"({' + '.join(parts)})"


def _compiled(source: str) -> Callable[[Point], Any]:
    """The source holds only integers and operators. It is ten times faster than a tree walk."""
    return cast(Callable[[Point], Any], eval(f"lambda p: {source}", {"__builtins__": {}}))


class Evaluator:
    def __init__(self, flow: Flow, instance: Instance, guesses_undefined: bool = False) -> None:
        self.flow, self.instance = flow, instance
        self.values: dict[Run, Value] = {}
        self.is_loose = False  # some op was allowed to round otherwise
        self.is_approximate = False  # some op's last digit depends on the library
        self._guesses_undefined = guesses_undefined
        self._exprs: dict[Expr, Callable[[Point], Any]] = {}
        self._finders: dict[Read, list[tuple[Source, Callable[[Point], Any]]]] = {}
        self._functions: dict[Apply, Callable[..., Value] | None] = {}
        buffers = (read.buffer for read in flow.program.reads)
        self._globals = {b.key: b for b in buffers if b.contents and b.name.startswith("@")}

    def index(self, expr: Expr, point: Point) -> int:
        if expr not in self._exprs:
            self._exprs[expr] = _compiled(_python(expr, self.instance.parameters))
        return int(self._exprs[expr](point))

    def _finder(self, read: Read, source: Source) -> Callable[[Point], Any]:
        """From an iteration of the read to that of the source; None if it has another."""
        known, variables = self.instance.parameters, tuple(range(read.domain.depth))
        function = with_parameters(source.function.wrap(), known).unwrap()
        around = with_parameters(self.flow.points(read.domain), known)
        context = Points(variables, around.project_out_all_params(), {})
        if parameters_of(function.drop_unused_params()):
            raise UnknownParameter
        function = function.drop_unused_params()
        pieces: list[tuple[isl.Set, isl.MultiAff]] = []
        function.lexmin_pw_multi_aff().foreach_piece(lambda *piece: pieces.append(piece))
        next_step()
        choices = []
        for points, affs in pieces:
            exprs = (from_aff(affs.get_aff(k), variables, {}) for k in range(source.domain.depth))
            image = "".join(f"{_python(expr, {})}, " for expr in exprs)
            for case in Points(variables, points, {}).conditions(context):
                tests = (f"{_python(expr, {})} {'==' if eq else '>='} 0" for expr, eq in case)
                choices.append(f"({image}) if {' and '.join(tests) or True} else ")
        return _compiled(f"{''.join(choices)}None")

    def source_of(self, read: Read, point: Point) -> tuple[Source, Point] | None:
        if read not in self._finders:
            self._finders[read] = [(s, self._finder(read, s)) for s in self.flow.sources(read)]
        for source, find in self._finders[read]:
            if (found := find(point)) is not None:
                return source, found
        return None

    def _subscripts(self, terms: Sequence[Term], point: Point) -> tuple[list[Run], Point | None]:
        """For computed subscripts and then their sizes: the cell, once known and in bounds."""
        runs: list[Run] = [(term, point) for term in terms]
        numbers = [int(n) for run in runs if (n := self.values.get(run)) is not None]
        cell, sizes = numbers[: len(runs) // 2], numbers[len(runs) // 2 :]
        is_sound = len(numbers) == len(runs) and all(0 <= a < b for a, b in zip(cell, sizes))
        return runs, tuple(cell) if is_sound else None

    def choice(self, term: Apply, point: Point) -> tuple[list[Run], Run | None] | None:
        """For a term that passes another on: what decides which, and that one, once known."""
        name, operands = term.operation.name, term.operands
        if name == SELECT:
            condition = self.values.get((operands[0], point))
            chosen = None if condition is None else (operands[1 if condition else 2], point)
            return [(operands[0], point)], chosen
        if name == Builtin.CLOBBER:
            is_opaque = term.op in self.flow.program.opaque_ops
            return [], None if is_opaque else (operands[0], point)
        if name == Builtin.LOOKUP and isinstance(every := operands[0], Every):
            runs, cell = self._subscripts(operands[1:], point)
            outer = point[: every.domain.depth - every.rank]
            return runs, None if cell is None else (every.body, outer + cell)
        if name == Builtin.UPDATE and isinstance(place := operands[2], Apply):
            outer = point[: len(point) - len(operands[3:])]
            runs, cell = self._subscripts(place.operands, outer)
            is_hit = cell == point[len(outer) :]
            return runs, None if cell is None else (operands[is_hit], point)
        return None

    def _needs(self, term: Term, point: Point) -> tuple[list[Run], Run | None]:
        """The runs that have to be known first, and the one that gives the value, if any."""
        if isinstance(term, Read):
            found = self.source_of(term, point)
            return [], found and (found[0].term, found[1])
        if not isinstance(term, Apply):
            return [], None
        if term.operation.name in _CHOOSING and (choice := self.choice(term, point)):
            return choice
        if term.operation.name in _UNCOMPUTED:
            return [], None
        operands = term.operands[term.operation.name == Builtin.OUTCOME :]
        return [(operand, point) for operand in operands], None

    def _initial(self, buffer: Buffer | None, term: Apply, cell: Sequence[Any]) -> Value:
        name = term.operation.attributes[0] if term.operation.attributes else ""
        if not name.startswith("@") or (buffer and buffer.initializer == ()):
            return self.instance.made_up(name, cell, term.operation.type)
        if not buffer or not buffer.initializer or buffer.layout or self.instance.seed is None:
            return None
        offset = 0
        for subscript, size in zip(cell, buffer.sizes):
            offset = offset * size.const + subscript
        return buffer.initializer[offset % len(buffer.initializer)]

    def _builtin(self, term: Apply, operands: Sequence[Any]) -> Value:
        name, kind, instance = term.operation.name, term.operation.type, self.instance
        label = term.operation.attributes[0] if term.operation.attributes else ""
        if name == Builtin.INITIAL:
            return self._initial(self._globals.get(label), term, operands)
        if name == Builtin.ARGUMENT:
            if label in instance.arguments and isinstance(kind, Scalar) and not kind.is_float:
                return arithmetic.wrapped(instance.arguments[label], bits_of(kind))
            return instance.made_up(label, (), kind)
        if name == Builtin.UNDEFINED and self._guesses_undefined:
            return 0x55
        event = term.operands[0] if name == Builtin.OUTCOME else None
        if isinstance(event, Apply) and event.operation.name == Builtin.CALL and term.op:
            return instance.made_up(term.op.symbol, operands, kind)
        return None

    def _result(self, term: Term, point: Point, operands: list[Value]) -> Value:
        if isinstance(term, Constant):
            return term.value
        if isinstance(term, Index):
            return self.index(term.expr, point)
        if not isinstance(term, Apply) or None in operands:
            return None
        if term not in self._functions:
            function = arithmetic.function_of(term.operation, self.instance.seed is None)
            self._functions[term] = None if term.operation.name == SELECT else function
            self.is_loose |= arithmetic.is_loose(term.operation)
            self.is_approximate |= bool(
                function and not arithmetic.function_of(term.operation, True)
            )
        function = self._functions[term]
        return function(*operands) if function else self._builtin(term, operands)

    def value(self, term: Term, point: Point) -> Value:
        values, pending = self.values, [(term, point)]
        while pending:
            if (run := pending[-1]) in values:
                pending.pop()
                continue
            runs, chosen = self._needs(*run)
            missing = [each for each in runs if each not in values]
            if missing or (chosen and chosen not in values):
                pending += missing or filter(None, [chosen])
                if not len(pending) % _BATCH:
                    spend(_BATCH)
                continue
            values[run] = (
                values[chosen] if chosen else self._result(*run, [values[r] for r in runs])
            )
            if not len(values) % _BATCH:
                spend(_CHARGE * _BATCH)
        return values[term, point]


_CHOOSING = frozenset([SELECT, Builtin.CLOBBER, Builtin.LOOKUP, Builtin.UPDATE])
_UNCOMPUTED = frozenset([Builtin.OPAQUE, Builtin.CALL, Builtin.TUPLE, Builtin.VECTOR, Builtin.LANE])
