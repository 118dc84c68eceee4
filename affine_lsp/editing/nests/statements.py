"""Writes a run of statements: the user's own text, with new names, subscripts and buffers."""

from collections.abc import Iterable, Iterator, Sequence

from affine_lsp.editing import loops
from affine_lsp.editing.era import era_of
from affine_lsp.editing.expressions import can_be_subscripts, print_applied
from affine_lsp.editing.names import derived_name
from affine_lsp.editing.namesakes import defined_in, values_of
from affine_lsp.editing.nests.buffers import NewBuffer
from affine_lsp.editing.nests.environment import Environment, Render
from affine_lsp.editing.nests.registers import RegisterAccess, ops_with_text, register_accesses
from affine_lsp.editing.rewriting import Redirect, Rewriting
from affine_lsp.editing.whitespace import comments_in, dedented, indent_at, without_comments
from affine_lsp.ir.affine import Atom, Expr, constant, variable
from affine_lsp.ir.ops import Indexing, Op, Use, Value
from affine_lsp.polyhedral.generation.codegen import Emit
from affine_lsp.polyhedral.model.events import Site
from affine_lsp.polyhedral.model.extraction import is_direct
from affine_lsp.polyhedral.scop import Parameter, Role, Variable
from affine_lsp.syntax.spans import Span, Splice


def _private_subscripts(
    number: int, new: NewBuffer, item: Emit, env: Environment
) -> tuple[Expr, ...]:
    """Returns the subscripts with which a load or a store finds its cell in a private buffer."""
    region = env.context.region
    access = region.accesses[Site(number, 0)]
    cells = region.scop.statement(number).references[0].cells
    assert isinstance(access.op.data, Indexing)

    def in_old_values(atom: Atom) -> Expr | None:
        if isinstance(atom, Parameter):
            return region.names[atom].expr
        return variable(region.atoms[atom]) if isinstance(atom, Variable) else constant(0)

    subscripts = []
    for position, (cell, axis) in enumerate(zip(cells, new.private.storage.axes)):
        assert cell is not None
        parameters = (atom for atom in cell.variables() if isinstance(atom, Parameter))
        can_name_cell = all(region.scop.parameters[p.number].is_subscript for p in parameters)
        if not is_direct(access) or (axis and can_name_cell):
            subscript = cell.substitute(in_old_values)
        else:
            subscript = access.op.data.references[0].exprs[position]
        if axis and axis.start is not None:
            subscript -= env.written(axis.start.substitute(item.fixed.get))
        subscripts.append(constant(0) if axis and axis.size == 1 else subscript)
    assert can_be_subscripts(subscripts)
    return tuple(subscripts)


def _redirects(item: Emit, env: Environment) -> Iterator[tuple[Op, Redirect]]:
    """Yields each access of the run that goes to a private buffer, with its new subscripts."""
    for new in env.context.buffers.new:
        storage = new.private.storage
        if storage.counter not in item.place.counters:
            continue
        for statement in item.place.statements:
            if any(reference.buffer == storage.buffer for reference in statement.references):
                subscripts = _private_subscripts(statement.number, new, item, env)
                op = env.context.region.ops[statement.number]
                yield op, Redirect(new.name, new.type, subscripts)


def _name_variables(uses: Iterable[Use], item: Emit, env: Environment) -> None:
    """Names each old loop variable that is now an expression, and that one of the uses needs."""
    rewriting = env.copies[item.place]
    variables = {env.context.region.atoms[each] for each in item.place.binding}
    needed = (use for use in uses if use.value in variables and not rewriting.is_renaming(use))
    for value in dict.fromkeys(use.value for use in needed):
        assert value.block and value.block.parent
        rewriting.names[value] = env.define(value.name, value.block.parent)


def _shares_name_in_loop(op: Op) -> bool:
    """Tells whether another value in the op's loop has the name of one of its results."""
    assert op.parent
    names = {value.name for value in op.results}
    return any(value.name in names and value.op is not op for value in defined_in(op.parent))


def _name_values(op: Op, item: Emit, env: Environment) -> None:
    """Names the op's results and the values inside it, which clash only with those around it."""
    rewriting = env.copies[item.place]
    if op.regions:
        left_out = rewriting.dropped | rewriting.moved
        inside = (value for value in defined_in(op) if value.op not in left_out)
        env.nested().define_all(inside, op, rewriting)
    # A peeled iteration leaves the names to the loop that follows it.
    is_peeled_before = bool(item.fixed) and env.context.comments.is_owned_below(op, item)
    is_contested = bool(item.place.run.free) and _shares_name_in_loop(op)
    env.define_all(op.results, op, rewriting, as_new=is_peeled_before or is_contested)


def _access_register(access: RegisterAccess, env: Environment, rewriting: Rewriting) -> None:
    """Notes which name holds the register now, or that a value of the user's is that name."""
    register = access.register
    if access.source:
        env.registers[register] = rewriting.operand_name(access.source)
    elif access.role is Role.INIT:  # It is the hoisted load of an accumulator.
        name = env.registers[register] = env.define_new(
            derived_name(register.argument.name, "init")
        )
        rewriting.rename(register.argument, name)
    elif value := register.argument if access.role is Role.ARGUMENT else register.result:
        rewriting.alias(value, env.registers[register])


def _definition(value: Value, rewriting: Rewriting, env: Environment) -> str:
    """Returns the op that computes an old loop variable from the new counters."""
    name = rewriting.names[value]
    (expr,) = rewriting.applied([value.expr])
    if expr.terms:
        applied = print_applied([expr], rewriting.spell, bare=env.context.bare_maps)
        return f"{name} = affine.apply {applied}"
    era = era_of(env.context.region.roots[-1])
    return f"{name} = {era.spell('arith.constant')} {expr.const} : index"


def segment_lines(rewriting: Rewriting, text: str, span: Span, indent: str) -> list[str]:
    """Returns the edited lines of a span. They include the blank lines at its start."""
    first, *rest = dedented(rewriting.text_of(text, span).rstrip(), indent)
    return [first.strip(), *rest] if first.strip() else rest


def indent_of(op: Op, env: Environment) -> str:
    """Returns the indentation that the old text has in the op's block."""
    parent = op.parent
    if op in env.context.region.roots or parent is None or op.block is not parent.body:
        return indent_at(env.context.text, op.start)
    return loops.body_indent(parent, env.context.indent_unit)


def _start_copy(item: Emit, tops: Sequence[Op], env: Environment) -> list[Op]:
    """Tells the run's rewriting what changes and what goes, and returns the ops that are left."""
    context, place = env.context, item.place
    rewriting = env.rewriting_for(place, place.binding, item.fixed)
    left_out = {context.region.ops[number] for number in place.run.without}
    rewriting.moved = left_out & context.comments.hoisted
    ops = [op for top in tops for op in top.walk() if op not in rewriting.moved]
    rewriting.dropped = (left_out | context.buffers.obsolete_views).intersection(ops)
    rewriting.redirects = dict(_redirects(item, env))
    rewriting.splices += [Splice(*context.comments.segment(op), "") for op in rewriting.moved]
    for op in ops:
        for value in values_of(op):
            rewriting.rename(value, value.name)
    rewriting.plan(ops)
    return ops


def _lines_of(
    op: Op, is_gone: bool, item: Emit, env: Environment, rewriting: Rewriting
) -> list[str]:
    """Returns an op's edited lines. Only one of its copies gets its comments."""
    context, span = env.context, env.context.comments.segment(op)
    if is_gone:
        lines = comments_in(context.text, span)
    else:
        lines = segment_lines(rewriting, context.text, span, indent_of(op, env))
    if context.comments.belong_to(op, item):
        return lines
    return list(filter(None, without_comments(lines)))


def write_run(item: Emit, env: Environment) -> Render:
    """Names the values of one copy of the user's statements, and returns what renders it."""
    context, place, region = env.context, item.place, env.context.region
    tops = ops_with_text(place, region)
    ops = _start_copy(item, tops, env)
    rewriting = env.copies[place]
    accesses = register_accesses(place, region, context.proven.scoping)
    operands = [use for op in ops for use in op.uses if not use.role or op not in rewriting.changed]
    operands += (access.source for access in accesses.values() if access.source)
    _name_variables(operands, item, env)
    env.has_hoisted |= bool(place.run.free)
    stored: list[Splice] = []  # The sunk store of an accumulator stores its register.
    for number in place.run.nodes:
        op, access = region.ops[number], accesses.get(number)
        if access and access.register.is_accumulator and access.role is Role.RESULT:
            stored.append(Splice(*op.uses[0].span, env.registers[access.register]))
        elif access:
            _access_register(access, env, rewriting)
        elif op not in rewriting.dropped:
            _name_values(op, item, env)

    def render(below: set[str]) -> list[str]:
        results = (value for top in tops for value in top.results)
        used = [
            value
            for value in results
            if rewriting.spell(value).partition("#")[0] in below or value.op in region.roots
        ]
        gone = rewriting.finish(tops, used) if tops else set()
        for splice in stored:
            rewriting.override(splice)
        context.survivors.update(dict.fromkeys(op for op in ops if op not in gone))
        lines = [line for op in tops for line in _lines_of(op, op in gone, item, env, rewriting)]
        return [*(_definition(value, rewriting, env) for value in rewriting.computed), *lines]

    return render
