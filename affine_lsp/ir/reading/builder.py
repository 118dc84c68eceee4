"""Turns one unit's text into ops, resolving each name as it goes."""

import re
import sys
from collections.abc import Callable
from typing import ParamSpec

from affine_lsp.ir.attributes.literals import BadAttribute
from affine_lsp.ir.op_table import is_isolated, is_known
from affine_lsp.ir.ops import Block, Lowered, Op, Region, Scope, Value
from affine_lsp.ir.reading.custom_forms import read_custom, type_arguments
from affine_lsp.ir.reading.generic_forms import read_generic
from affine_lsp.ir.reading.loose_data import parallel_loop_of
from affine_lsp.ir.reading.loose_forms import (
    check_alias,
    check_no_alias_for_syntax,
    check_op_name,
    read_loosely,
)
from affine_lsp.ir.reading.opacity import check_coverage
from affine_lsp.ir.reading.reader import Invalid, Reader
from affine_lsp.ir.reading.resolver import Frame, Resolver
from affine_lsp.syntax.braces import Braces, match_braces
from affine_lsp.syntax.forms import parse_statement, rule_of
from affine_lsp.syntax.lexemes import BLANK, COMMENT, STRING, SUFFIX, VALUE, find_aliases
from affine_lsp.syntax.spans import ParseError, Span
from affine_lsp.syntax.statements import Kind, Statement, region_interior, scan_statements
from affine_lsp.syntax.tokens import TOO_DEEP
from affine_lsp.syntax.tree import MAX_NESTING, Unit, defined_names, unit_braces

MAX_RESULTS = 10_000
_Arguments = ParamSpec("_Arguments")
_result = re.compile(rf"({VALUE})(?:\s*:\s*(\d{{1,9}}))?|{BLANK}", re.ASCII).finditer
_arguments = re.compile(rf"{STRING}|{COMMENT}|({VALUE})").finditer
_label = re.compile(rf"\^{SUFFIX}").match


def declare_results(scope: Scope, unit: Unit, start: int, names: tuple[str, ...]) -> list[Value]:
    values: list[Value] = []
    if not names:
        return values
    if len(names) == 1 and scope.body.tree.text.startswith(" =", start + len(names[0])):
        return [Value(sys.intern(names[0]), scope, unit, start)]
    heads = (found for found in _result(scope.body.tree.text, start) if found[1])
    for _, found in zip(names, heads):
        size = min(int(found[2] or 1), MAX_RESULTS)
        for member in range(size):
            value = Value(sys.intern(found[1]), scope, unit, found.start())
            value.member, value.number = member if size > 1 else None, len(values)
            values.append(value)
    return values


def braces_of(unit: Unit, span: Span) -> Braces:
    """Finds enough of them to read the op at `span`."""
    if unit.inner or unit.repairs:
        return unit_braces(unit)
    return match_braces(unit.body.tree.text, *span)


class Lowering(Resolver):
    def run(self) -> Lowered:
        unit, block = self.unit, self.scope.block_of(self.unit)
        statement = next(scan_statements(self.text, unit.start, unit.end, self.braces))
        if unit.kind is Kind.LABEL:
            self._label(statement, block, shared=True)
        elif unit.kind is Kind.ALIAS:
            self._guarded(statement, check_alias, self.scope, statement)
        elif unit.kind is not Kind.METADATA:
            self.result.op = self._op(statement, block, self.scope.results_of(unit))
            for value in self.result.op.results:
                if not value.member and (first := self._first_named(value)) is not value:
                    self.report_redefined(value, first)
            if self.scope.attributes.late_aliases:
                self._check_alias_order()
        return self.result

    def _first_named(self, value: Value) -> Value:
        if self.unit.whole is None:
            return self.scope.lookup(value.name)[0]
        earlier = self.earlier(value.name)
        return earlier[0] if earlier else self.outside(value.name)[0]

    def _check_alias_order(self) -> None:
        unit, late = self.unit, self.scope.attributes.late_aliases
        end = body.start if (body := unit.inner or unit.parts) else unit.end
        for name in dict.fromkeys(find_aliases(self.text[unit.start : end])):
            if name in late and self.scope.section.body.definitions[name][0].start > unit.start:
                start = self.text.index(name, unit.start)
                message = f"the alias `{name}` is defined only further down"
                self.report("invalid-ir", Span(start, start + len(name)), message)

    def _guarded(
        self,
        statement: Statement,
        read: Callable[_Arguments, None],
        *args: _Arguments.args,
        **named: _Arguments.kwargs,
    ) -> bool:
        try:
            read(*args, **named)
        except ParseError as error:
            self.report(error.code, error.span, error.message)
        except Invalid as error:
            self.report(error.code, error.span, error.message)
        except BadAttribute as error:
            self.report(error.code, _head(statement), error.message)
        except RecursionError:
            self.report("analysis-skipped", _head(statement), TOO_DEEP)
        else:
            return True
        return False

    def _op(self, statement: Statement, block: Block, results: list[Value]) -> Op:
        base = self.unit.start
        op = Op(
            sys.intern(statement.name),
            sys.intern(statement.spelling),
            self.scope,
            self.unit,
            block,
            statement.start - base,
            statement.end - statement.start,
            statement.name_start - base,
            results,
            [None] * len(results) if results else (),
        )
        inner = self.unit.inner and self.scope.document.scope(self.unit.inner)
        reader = Reader(self, op, statement)
        rule = rule_of(statement)
        reported = len(self.result.problems)
        if not self._guarded(statement, self._read, reader, rule):
            reader.start_again()
            op.is_broken = True
            if statement.kind is Kind.OP and "." not in op.spelling and _in_unknown_op(op):
                # That op may lend its dialect to bare names, as `emitc.func` does to `load`.
                del self.result.problems[reported:]
                op.name = op.spelling
            read_loosely(reader)
        for use in op.uses:
            if use.value.local_uses is None:
                self.result.outer_uses.append(use)
            else:
                use.value.local_uses.append(use)
        for region in statement.regions:
            if region.start in self.braces.unclosed:
                opener = Span(region.start, region.start + 1)
                self.report("syntax-error", opener, "this `{` is never closed: add a `}`")
        if inner:
            self._adopt(op, inner, reader.bound)
        elif self.unit.parts:
            self._adopt_parts(op, reader.bound)
        elif len(self.frames) + self.unit.body.loop_depth >= MAX_NESTING and statement.regions:
            message = f"regions are nested deeper than the limit of {MAX_NESTING}"
            self.report("analysis-skipped", op.name_span, message)
            op.is_broken, op.data = True, None
        elif statement.regions:
            op.regions = [
                self._region(op, span, reader.bound, first=span is statement.regions[0])
                for span in statement.regions
            ]
        if reader.finish and not op.is_broken and not self._guarded(statement, reader.finish):
            op.is_broken, op.data = True, None
        if op.name == "scf.parallel" and not op.is_broken:
            op.data = parallel_loop_of(op)
        if not op.is_broken and not self._guarded(statement, check_coverage, reader):
            op.is_broken, op.data = True, None
        return op

    def _read(self, reader: Reader, rule: str | None) -> None:
        if rule is None:
            check_op_name(reader, _in_unknown_op(reader.op))
            read_loosely(reader)
        else:
            try:
                reader.form = parse_statement(self.text, reader.statement, rule, self.braces)
            except ParseError as error:
                check_no_alias_for_syntax(reader, error.span)
                raise
            (read_generic if rule == "GENERIC" else read_custom)(reader)

    def _adopt(self, op: Op, inner: Scope, arguments: list[Value]) -> None:
        """Makes the inner scope the body of its function or module."""
        inner.region.op = op
        op.regions = [inner.region]
        entry = inner.region.blocks[0]
        for value in arguments:
            value.scope, value.local_uses = inner, None
            _add_argument(entry, value)
            first = inner.arguments.setdefault(value.name, [value])[0]
            if first is not value:
                self.report_redefined(value, first)

    def _adopt_parts(self, loop: Op, arguments: list[Value]) -> None:
        """Gives a loop that is split a body whose ops are read when they are asked for."""
        region, frame = Region(loop), Frame(is_isolated=False, is_known=True)
        region.blocks.append(block := self.scope.parts_block(loop, region))
        loop.regions = [region]
        self.frames.append(frame)
        for value in arguments:
            assert self.unit.header
            value.unit, value.local_uses = self.unit.header, None
            _add_argument(block, value)
            frame.names.setdefault(value.name, [value])
            self.define(value, frame)
        self.frames.pop()

    def _region(self, op: Op, span: Span, bound: list[Value], first: bool) -> Region:
        region, frame = Region(op), Frame(is_isolated(op.name), is_known(op.name))
        self.frames.append(frame)
        interior = region_interior(span, self.braces)
        statements = list(scan_statements(self.text, *interior, self.braces))
        if not statements or statements[0].kind is not Kind.LABEL:
            region.blocks.append(Block(region, self.unit))
        # Every name is declared first: a block may use what a later block defines.
        declared = [self._declare(statement, region, frame) for statement in statements]
        for value in bound if first or not is_known(op.name) else ():
            frame.names.setdefault(value.name, [value])
            if first:
                _add_argument(region.blocks[0], value)
                self.define(value, frame)
        for statement, (block, values) in zip(statements, declared):
            if statement.kind in (Kind.ALIAS, Kind.METADATA):
                if is_known(op.name):
                    message = "an alias can only be defined at the top level of the file"
                    self.report("syntax-error", Span(statement.start, statement.start + 1), message)
            elif statement.kind is not Kind.LABEL:
                inner = self._op(statement, block, values)
                block.ops.append(inner)
                for value, kind in zip(values, inner.result_types):
                    value.owner, value.declared = inner, kind
            for value in values:
                self.define(value, frame)
        self.frames.pop()
        return region

    def _declare(
        self, statement: Statement, region: Region, frame: Frame
    ) -> tuple[Block, list[Value]]:
        values: list[Value] = []
        if statement.kind is Kind.LABEL:
            region.blocks.append(Block(region, self.unit))
            self._label(statement, region.blocks[-1], shared=False)
            values = list(region.blocks[-1].arguments)
        elif statement.kind is not Kind.ALIAS and self.text[statement.start] == "%":
            names = defined_names(self.text, statement)
            values = declare_results(self.scope, self.unit, statement.start, names)
        for value in values:
            value.local_uses = []
            group = frame.names.setdefault(value.name, [])
            if not group or group[0].offset == value.offset:
                group.append(value)
        return region.blocks[-1], values

    def _label(self, statement: Statement, block: Block, shared: bool) -> None:
        found = _label(self.text, statement.start)
        assert found
        block.label, block.label_offset = found[0], statement.start - self.unit.start
        names = _arguments(self.text, statement.start, statement.end)
        values = [self.new_value(Span(*name.span(1))) for name in names if name[1]]
        self._guarded(statement, type_arguments, self, statement, values)
        for value in values:
            value.local_uses = None if shared else []
            _add_argument(block, value)


def _head(statement: Statement) -> Span:
    return Span(statement.name_start, statement.name_start + max(len(statement.spelling), 1))


def _in_unknown_op(op: Op) -> bool:
    return any(not is_known(parent.name) for parent in op.ancestors())


def _add_argument(block: Block, value: Value) -> None:
    value.block, value.number = block, len(block.arguments)
    block.arguments.append(value)
