"""Rewrites the ops of a nest in place: new names, substituted indices and other buffers."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from affine_lsp.editing.builder import EditBuilder
from affine_lsp.editing.cleanup import Cleanup
from affine_lsp.editing.era import era_of
from affine_lsp.editing.expressions import (
    is_symbolic,
    map_operands,
    print_applied,
    print_bound,
    print_map,
    print_subscripts,
)
from affine_lsp.editing.loops import form_of
from affine_lsp.editing.names import NewValue
from affine_lsp.editing.namesakes import values_of
from affine_lsp.editing.whitespace import comments_in, deletion, insertion_before
from affine_lsp.ir.affine import Atom, Expr, Interval, variable
from affine_lsp.ir.memory.compose import is_affine
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import (
    Computed,
    Condition,
    Indexing,
    LoopData,
    LoopDim,
    Op,
    Use,
    Value,
    affine_exprs,
)
from affine_lsp.ir.reading.generic_forms import attribute_spans
from affine_lsp.syntax.forms import Form
from affine_lsp.syntax.spans import Span, Splice


@dataclass(frozen=True, slots=True)
class Redirect:
    """Describes the buffer and the subscripts that a load or a store gets in place of its own."""

    memref: str
    type: str
    subscripts: tuple[Expr, ...]


@dataclass
class Rewriting(EditBuilder):
    """Rewrites one copy of some ops.

    Tell it what changes, then call `plan` and `finish`, or `rewrite`.
    """

    ranges: dict[Atom, Interval] = field(default_factory=dict)  # They simplify new expressions.
    redirects: dict[Op, Redirect] = field(default_factory=dict)
    dropped: set[Op] = field(default_factory=set)  # These go, with what only they used.
    moved: set[Op] = field(default_factory=set)  # The caller cuts these out itself.
    changed: dict[Op, None] = field(default_factory=dict)  # These get new expressions.
    # Some op needs each of these `values` as a plain operand, so the caller has to compute it.
    computed: dict[Value, None] = field(default_factory=dict)

    def rename(self, value: Value, name: str) -> None:
        """Makes the value a plain one with this name."""
        self.values.pop(value, None)
        if name == value.name:
            self.names.pop(value, None)
        else:
            self.names[value] = name

    def alias(self, value: Value, spelling: str) -> None:
        """Gives every use of the value this spelling, which may be that of another value."""
        self.values[value] = variable(NewValue(spelling, is_symbolic(value)))

    def applied(self, exprs: Iterable[Expr]) -> tuple[Expr, ...]:
        """Returns the expressions with the new `values` in them, simplified."""
        return tuple(e.substitute(self.values.get).simplified(self.ranges) for e in exprs)

    def is_renaming(self, use: Use) -> bool:
        """Tells whether writing another name is all that the operand needs."""
        if use.value not in self.values:
            return True
        same = self.values[use.value].as_variable
        needs_symbol = use.role == "symbol" and is_symbolic(use.value)
        return same is not None and (not needs_symbol or is_symbolic(same))

    def rewrite(self, op: Op) -> None:
        """Edits one op and all inside it, and keeps its results."""
        self.plan(op.walk())
        self.finish([op], op.results)

    def plan(self, ops: Sequence[Op]) -> None:
        """Finds the ops whose expressions change; an apply that becomes the identity is folded."""
        self.changed.update(dict.fromkeys(op for op in ops if self._changes_expressions(op)))
        self.dropped.update(filter(self._never_runs, ops))

    def _never_runs(self, op: Op) -> bool:
        """Tells whether the op is an `affine.if` with no else, whose condition has become false.

        It has to go, because MLIR rejects some constants, such as a step of 0, even in dead code.
        """
        if not isinstance(op.data, Condition) or all(map(self.is_renaming, op.uses)):
            return False
        if any(block.ops for block in list(op.blocks())[1:]):
            return False
        for expr, (_, is_equality) in zip(self.applied(affine_exprs(op)), op.data.constraints):
            if not expr.terms and (expr.const != 0 if is_equality else expr.const < 0):
                return True
        return False

    def finish(self, tops: Sequence[Op], used_elsewhere: Collection[Value]) -> set[Op]:
        """Edits `tops` and all inside them, and returns the ops that go.

        The caller has to leave out those of `tops` that are among them.
        """
        ops = [op for top in tops for op in top.walk() if op not in self.moved]
        inside = set(ops)
        needed = {*self._needed(), *used_elsewhere}
        cleanup = Cleanup(needed, inside)
        # These ops get all their indices anew. In others, a part that stays keeps its operands.
        for op in self.changed:
            if op in self.redirects or isinstance(op.data, Condition | Computed):
                cleanup.release(use for use in op.uses if use.role)
        cleanup.release(_memref_of(op) for op in self.redirects)
        results = (value for top in tops for value in top.results if value not in needed)
        cleanup.release(use for value in results for use in value.uses if use.op not in inside)
        cleanup.remove(self.dropped)
        gone, text = cleanup.removed, tops[0].scope.document.text
        for op in ops:
            if op not in gone:
                self.rewrite_own_text(op)
            elif op.parent not in gone and op not in tops:
                self.splices.append(deletion(text, op.span))
        return gone

    def _changes_expressions(self, op: Op) -> bool:
        if op in self.redirects:
            return True
        if op.is_generic or op.opacity:
            return False
        if all(self.is_renaming(use) for use in op.uses if use.role):
            return False
        passes_dim_as_symbol = any(u.role == "symbol" and not is_symbolic(u.value) for u in op.uses)
        if passes_dim_as_symbol and not all(map(is_affine, affine_exprs(op))):
            return False  # If it were printed anew, it could multiply two dims.
        if has_trait(op, Trait.APPLIES_MAP) and op.results:
            (expr,) = self.applied(affine_exprs(op))
            if expr.as_variable is not None:  # It has become the identity.
                self.values[op.results[0]] = expr
                self.dropped.add(op)
        return True

    def _needed(self) -> set[Value]:
        """Returns the old values that the new expressions still use."""
        exprs: list[Expr] = []
        for op in self.changed:
            if op not in self.dropped:
                exprs += self.redirects[op].subscripts if op in self.redirects else affine_exprs(op)
        new_exprs = (*self.applied(exprs), *self.values.values())
        return {atom for expr in new_exprs for atom in expr.variables() if isinstance(atom, Value)}

    def rewrite_own_text(self, op: Op) -> None:
        """Edits the op, but not those in its regions."""
        replaced = list(self._new_parts(op, form_of(op))) if op in self.changed else []
        text = op.scope.document.text
        for splice in replaced:
            if comments := comments_in(text, Span(splice.start, splice.end)):
                self.splices.append(insertion_before(text, op.span, comments))
        self.splices += replaced
        for use in op.uses:
            if not any(part.start <= use.span.start < part.end for part in replaced):
                self.splices += self.operand(use)
        self.splices += [
            Splice(*value.span, self.names[value])
            for value in values_of(op)
            if value in self.names and not value.member
        ]

    def operand(self, use: Use) -> list[Splice]:
        """Returns the splice that gives an operand its new name, if it gets one."""
        value = use.value
        if value not in self.names and value not in self.values:
            return []
        return [Splice(*use.span, self.operand_name(use))]

    def operand_name(self, use: Use) -> str:
        """Returns the name for a plain operand, and notes if it has to be computed."""
        if self.is_renaming(use):
            return self.spell(use.value)
        self.computed[use.value] = None
        return self.names.get(use.value, use.value.spelling)

    def _is_stale(self, op: Op, span: Span) -> bool:
        """Tells whether a part of the op has an operand that needs more than another name."""
        return any(
            span.start <= u.span.start < span.end and not self.is_renaming(u) for u in op.uses
        )

    def _new_parts(self, op: Op, form: Form) -> Iterator[Splice]:
        """Yields the op's maps, bounds and subscripts that have to be printed anew."""
        root, data = form.root, op.data
        if op in self.redirects:
            yield from self._redirected(op, form, self.redirects[op])
        elif isinstance(data, Condition):
            equalities = [is_equality for _, is_equality in data.constraints]
            yield self._mapped(op, form, "set", equalities)
        elif isinstance(data, Computed):
            yield self._mapped(op, form, "map", None)
        elif isinstance(data, LoopData) and not has_trait(op, Trait.CONCURRENT):
            yield from self._bounds(op, form, data.dims[0])
        else:
            lists = root.all("subscripts" if isinstance(data, Indexing) else "extreme")
            spans = (form.span(part) for node in lists for part in node.direct("expr"))
            for span, expr in zip(spans, self.applied(affine_exprs(op))):
                if self._is_stale(op, span):
                    yield Splice(*span, print_subscripts([expr], self.spell))

    def _mapped(self, op: Op, form: Form, rule: str, equalities: Sequence[bool] | None) -> Splice:
        """Prints the op's map or integer set anew, together with its operands."""
        start = form.span(form.root.one(rule)).start
        end = form.span(form.root.one("map_operands")).end
        exprs = self.applied(affine_exprs(op))
        bare = era_of(op).bare_maps
        return Splice(start, end, print_applied(exprs, self.spell, equalities, bare))

    def _bounds(self, op: Op, form: Form, dim: LoopDim) -> Iterator[Splice]:
        for rule, keyword, exprs in (("lower", "max", dim.lower), ("upper", "min", dim.upper)):
            if self._is_stale(op, span := form.span(form.root.one(rule))):
                bare = era_of(op).bare_maps
                yield Splice(*span, print_bound(self.applied(exprs), keyword, self.spell, bare))

    def _redirected(self, op: Op, form: Form, redirect: Redirect) -> Iterator[Splice]:
        """Yields the splices that send a load or a store to another buffer."""
        root, exprs = form.root, self.applied(redirect.subscripts)
        if not op.is_generic:
            access = f"{redirect.memref}[{print_subscripts(exprs, self.spell)}]"
            yield Splice(*form.span(root.one("access")), access)
            yield Splice(*form.span(root.one("type")), redirect.type)
            return
        stored = op.uses[: op.uses.index(_memref_of(op))]
        dims, symbols = operands = map_operands(exprs)
        names = [*map(self.operand_name, stored), redirect.memref, *map(self.spell, dims + symbols)]
        types = [use.type.text for use in stored if use.type]
        types += [redirect.type, *["index"] * len(dims + symbols)]
        yield Splice(*form.span(root.one("operands")), f"({', '.join(names)})")
        yield Splice(
            *attribute_spans(form)["map"], print_map(exprs, operands, None, era_of(op).bare_maps)
        )
        yield Splice(*form.span(root.one("inputs")), f"({', '.join(types)})")


def _memref_of(access: Op) -> Use:
    assert isinstance(access.data, Indexing)
    return access.data.references[0].memref
