"""Writes a planned raising: affine ops take the place of others, and unused arithmetic goes."""

from collections.abc import Iterable
from dataclasses import replace

from affine_lsp.editing import loops
from affine_lsp.editing.annotations import Annotations, annotations_of
from affine_lsp.editing.builder import EditBuilder
from affine_lsp.editing.cleanup import Cleanup
from affine_lsp.editing.era import era_of
from affine_lsp.editing.expressions import print_applied, print_subscripts
from affine_lsp.editing.names import Namer, NewValue, derived_name
from affine_lsp.editing.new_ops import written
from affine_lsp.editing.whitespace import (
    comments_in,
    deletion,
    indent_at,
    insertion_after,
    insertion_before,
    newline_at,
)
from affine_lsp.ir.affine import Atom, Expr, spelling_of, variable
from affine_lsp.ir.dominance import is_available
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Indexing, LoopData, Op, Use, Value
from affine_lsp.ir.types import INDEX, Type
from affine_lsp.ir.verifier.affine_rules import is_valid_symbol
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.transforms.raising.planning import (
    AFFINE_ACCESSES,
    Raised,
    RaisedAccess,
    RaisedBranch,
    RaisedLoop,
    Raising,
)


def _exprs_of(raised: Raised) -> list[Expr]:
    if isinstance(raised, RaisedLoop):
        return [expr for dim in raised.dims for expr in (*dim.lower, *dim.upper)]
    if isinstance(raised, RaisedBranch):
        return [expr for expr, _ in raised.constraints]
    return list(raised.subscripts)


def _absorbed_uses(op: Op, raised: Raised) -> list[Use]:
    """Returns the operands that the affine op no longer has."""
    if isinstance(op.data, Indexing):
        return op.uses[op.uses.index(op.data.references[0].memref) + 1 :]
    if not isinstance(raised, RaisedLoop):
        return op.uses
    kept = [each.init for each in raised.reductions if not each.starts_at_identity]
    kept += op.data.inits if isinstance(op.data, LoopData) else ()
    return [use for use in op.uses if use not in kept]


def _annotations(op: Op) -> Annotations:
    """Leaves out `nontemporal = false`, which only states a default of the op that goes."""
    found = annotations_of(op)
    kept = {key: entry for key, entry in found.attributes.items() if key != "nontemporal"}
    return replace(found, attributes=kept)


def _type_list(types: Iterable[Type | None]) -> str:
    return ", ".join(kind.text for kind in types if kind)


class _Writer:
    def __init__(self, raising: Raising) -> None:
        first = next(iter(raising.raised))
        self._raising = raising
        self._text = first.scope.document.text
        self._bare_maps = era_of(first).bare_maps
        self._edit = EditBuilder()
        self._namer = Namer(first.scope)
        self._counters = {
            dim.variable
            for raised in raising.raised.values()
            if isinstance(raised, RaisedLoop)
            for dim in raised.dims
        }
        self._symbols: dict[tuple[Op, Atom], Expr] = {}  # These stand for integers, in a nest.
        self._operands: dict[Use, str] = {}  # These are to be spelled anew.
        self._absorbed = {
            use for op, raised in raising.raised.items() for use in _absorbed_uses(op, raised)
        }

    def splices(self) -> list[Splice]:
        raised = self._raising.raised
        exprs = []
        for op, form in raised.items():
            for expr in _exprs_of(form):  # A new cast needs its integer too.
                exprs += [expr, self._on_indices(op, expr)]
        needed = {atom for expr in exprs for atom in expr.variables() if isinstance(atom, Value)}
        cleanup = Cleanup(needed)
        cleanup.release(self._absorbed)
        remaining = {op: form for op, form in raised.items() if op not in cleanup.removed}
        for op, form in remaining.items():
            if isinstance(form, RaisedLoop):
                self._serve_integer_counter(op, form.dims[0].variable, cleanup)
                self._combine_inits(op, form, cleanup)
        for op, form in remaining.items():
            if isinstance(form, RaisedLoop):
                self._write_loop(op, form)
            elif isinstance(form, RaisedAccess):
                self._write_access(op, form)
        self._edit.splices += cleanup.deletions()
        for op, form in reversed(remaining.items()):  # Arms that change places are final by then.
            if isinstance(form, RaisedBranch):
                self._write_branch(op, form)
        return self._edit.splices

    def _rename(self, use: Use, spelling: str) -> None:
        self._operands[use] = spelling
        is_rewritten = use.op in self._raising.raised or (
            use.op.name == "scf.reduce" and use.op.parent in self._raising.raised
        )
        if not is_rewritten:
            self._edit.splices.append(Splice(*use.span, spelling))

    def _operand(self, use: Use) -> str:
        return self._operands.get(use, use.value.spelling)

    def _live_uses(self, value: Value, cleanup: Cleanup) -> list[Use]:
        uses = (use for use in value.uses if use not in self._absorbed)
        return [use for use in uses if use.op not in cleanup.removed]

    def _on_indices(self, op: Op, expr: Expr) -> Expr:
        """Replaces each integer from outside the nest by its cast to an index."""

        def cast(atom: Atom) -> Expr | None:
            kind = self._raising.arithmetic.integer_types.get(atom)
            if kind is None or atom in self._counters or not isinstance(atom, Value):
                return None
            if (op.top, atom) not in self._symbols:
                self._symbols[op.top, atom] = self._symbol_for(atom, kind, op.top)
            return self._symbols[op.top, atom]

        return expr.substitute(cast)

    def _symbol_for(self, integer: Value, kind: Type, nest: Op) -> Expr:
        for cast in (use.op for use in integer.uses if has_trait(use.op, Trait.CASTS_INDEX)):
            if (
                cast.results
                and is_available(cast.results[0], nest)
                and is_valid_symbol(cast.results[0])
            ):
                return cast.results[0].expr
        name = self._namer.fresh(derived_name(integer.name, "index"))
        line = f"{name} = {_cast(nest, integer.spelling, kind, INDEX)}"
        self._edit.splices.append(insertion_before(self._text, nest.span, [line]))
        return variable(NewValue(name, is_symbol=True))

    def _serve_integer_counter(self, loop: Op, counter: Value, cleanup: Cleanup) -> None:
        """Removes the casts of a counter that is now an index, and gives its other users a cast."""
        kind = counter.type
        if kind is None or kind == INDEX:
            return
        others = []
        for use in self._live_uses(counter, cleanup):
            if has_trait(use.op, Trait.CASTS_INDEX) and use.op.results:
                for user in self._live_uses(use.op.results[0], cleanup):
                    self._rename(user, counter.spelling)
                cleanup.removed.add(use.op)
            else:
                others.append(use)
        if others:
            name = self._namer.fresh(derived_name(counter.name, kind.text.lstrip("!")))
            line = f"{name} = {_cast(loop, counter.spelling, INDEX, kind)}"
            first = next(op for op in loop.body.ops if op not in cleanup.removed)
            self._edit.splices.append(insertion_before(self._text, first.span, [line]))
            for use in others:
                self._rename(use, name)

    def _combine_inits(self, loop: Op, raised: RaisedLoop, cleanup: Cleanup) -> None:
        """Combines each init that matters after the loop, since an `affine.parallel` takes none."""
        lines = []
        for reduction, result in zip(raised.reductions, loop.results):
            if not reduction.starts_at_identity:
                total = self._namer.fresh(derived_name(result.name, "total"))
                operands = f"{self._operand(reduction.init)}, {result.spelling}"
                combiner = era_of(loop).spell(reduction.combiner)
                lines.append(f"{total} = {combiner} {operands} : {reduction.type.text}")
                for use in self._live_uses(result, cleanup):
                    self._rename(use, total)
        if lines:
            self._edit.splices.append(insertion_after(self._text, loop.span, lines))

    def _replace(self, op: Op, start: int, end: int, new: str) -> None:
        """Replaces a part of the op. The comments in that part go above the op."""
        if comments := comments_in(self._text, Span(start, end)):
            self._edit.splices.append(insertion_before(self._text, op.span, comments))
        self._edit.splices.append(Splice(start, end, new))

    def _write_access(self, op: Op, raised: RaisedAccess) -> None:
        assert isinstance(op.data, Indexing)
        memref, name = op.data.references[0].memref, AFFINE_ACCESSES[op.name]
        subscripts = print_subscripts(self._on_indices(op, expr) for expr in raised.subscripts)
        stored = op.uses[: op.uses.index(memref)]
        operands = ", ".join([*map(self._operand, stored), f"{memref.value}[{subscripts}]"])
        types = [memref.type]
        if has_trait(op, Trait.MOVES_VECTOR):
            types.append(stored[0].type if stored else op.result_types[0])
        notes = _annotations(op)
        text = f"{name} {operands}{notes.dictionary_suffix} : {_type_list(types)}"
        self._replace(op, op.name_span.start, op.end, text + notes.location_suffix)

    def _write_loop(self, op: Op, raised: RaisedLoop) -> None:
        dims = [
            replace(
                dim,
                lower=tuple(self._on_indices(op, expr) for expr in dim.lower),
                upper=tuple(self._on_indices(op, expr) for expr in dim.upper),
            )
            for dim in raised.dims
        ]
        if op.name == "scf.for":
            assert isinstance(op.data, LoopData)
            iter_args = [
                loops.IterArg(argument.spelling, self._operand(init), _type_list([init.type]))
                for argument, init in zip(op.body.arguments[1:], op.data.inits)
            ]
            header = loops.for_header(
                dims[0], spelling_of, self._bare_maps, iter_args, (None, None)
            )
        else:
            header = loops.parallel_header(dims, spelling_of).removesuffix(" {")
            header += _reduce_clause(raised) + " {"
        self._replace(op, op.name_span.start, loops.body_span(op).start, header)
        self._write_terminators(op)
        self._write_end(op)

    def _write_terminators(self, op: Op) -> None:
        for last in filter(None, (block.terminator for block in op.blocks())):
            if has_trait(last, Trait.YIELD):
                name = '"affine.yield"' if last.is_generic else "affine.yield"
                self._edit.splices.append(Splice(*last.name_span, name))
            elif last.name == "scf.reduce" and last.uses:
                values = [self._operand(use) for use in last.uses]
                types = [kind.text for kind in op.result_types if kind]
                self._replace(last, *last.span, loops.yield_line(values, types, _annotations(last)))
            elif last.name == "scf.reduce":
                self._edit.splices.append(deletion(self._text, last.span))

    def _write_end(self, op: Op) -> None:
        """Rewrites what follows the regions of an op in the generic form."""
        if op.is_generic:
            last = _region_spans(op)[-1]
            self._replace(op, last.end - 1, op.end, _annotations(op).closing_line)

    def _write_branch(self, op: Op, raised: RaisedBranch) -> None:
        exprs = [self._on_indices(op, expr) for expr, _ in raised.constraints]
        equalities = [is_equality for _, is_equality in raised.constraints]
        header = f"affine.if {print_applied(exprs, equalities=equalities, bare=self._bare_maps)} "
        if op.result_types:
            header += f"-> ({_type_list(op.result_types)}) "
        self._write_terminators(op)
        first, *rest = _region_spans(op)
        is_placeholder = op.is_generic and not any(block.ops for block in op.regions[1].blocks)
        second = rest[0] if rest and not is_placeholder else None
        if raised.is_negated and second:
            self._exchange(first, second)
        elif raised.is_negated:
            header += (
                f"{{{newline_at(self._text, op.start)}{indent_at(self._text, op.start)}}} else "
            )
        self._replace(op, op.name_span.start, first.start, header)
        if op.is_generic and second:
            self._replace(op, first.end, second.start, " else ")
        if op.is_generic:
            self._replace(op, (second or first).end, op.end, _annotations(op).closing_line[1:])

    def _exchange(self, first: Span, second: Span) -> None:
        """Lets two regions change places, with the edits that have been made inside them."""
        texts = [self._edit.text_of(self._text, span) for span in (second, first)]
        for span, text in zip((first, second), texts):
            self._edit.override(Splice(*span, text), span)


def _region_spans(op: Op) -> list[Span]:
    return list(op.scope.document.statement_of(op).regions)


def _cast(like: Op, operand: str, source: Type, target: Type) -> str:
    custom = f"{operand} : {source.text} to {target.text}"
    signature = f"({source.text}) -> {target.text}"
    return written(like, "arith.index_cast", custom, [operand], signature=signature)


def _reduce_clause(raised: RaisedLoop) -> str:
    if not raised.reductions:
        return ""
    kinds = ", ".join(f'"{each.combiner.removeprefix("arith.")}"' for each in raised.reductions)
    return f" reduce ({kinds}) -> ({', '.join(each.type.text for each in raised.reductions)})"


def raising_splices(raising: Raising) -> list[Splice]:
    """Returns the edit, which is not yet checked. All nests must be in one function."""
    return _Writer(raising).splices() if raising.raised else []
