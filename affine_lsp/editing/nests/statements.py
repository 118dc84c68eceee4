"""The lines of a run: the user's own text, with new names, subscripts and buffers."""

from collections.abc import Iterator, Sequence

from affine_lsp.editing import loops
from affine_lsp.editing.era import era_of
from affine_lsp.editing.expressions import can_be_subscripts, print_applied
from affine_lsp.editing.namesakes import defined_in
from affine_lsp.editing.nests.buffers import NewBuffer
from affine_lsp.editing.nests.environment import Environment, Register, Render, rename
from affine_lsp.editing.rewriting import Redirect, Rewriting
from affine_lsp.editing.whitespace import comments_in, dedented, indent_at, without_comments
from affine_lsp.ir.affine import Atom, Expr, constant, variable
from affine_lsp.ir.ops import Indexing, Op, Use, Value
from affine_lsp.ir.ops import Loop as LoopData
from affine_lsp.polyhedral.extraction import is_direct
from affine_lsp.polyhedral.generation.codegen import Emit
from affine_lsp.polyhedral.legality.events import Site
from affine_lsp.polyhedral.legality.places import RunPlace
from affine_lsp.polyhedral.legality.scoping import Scoping
from affine_lsp.polyhedral.scop import Loop, Parameter, Role, Statement, Variable
from affine_lsp.syntax.spans import Span

_CARRIED_ROLES = (Role.INIT, Role.ARGUMENT, Role.UPDATE, Role.RESULT)


def register_of(place: RunPlace, statement: Statement, scoping: Scoping) -> Register:
    """For one of the statements of a loop's `iter_args`."""
    scop = place.scop
    init = scop.buffers[statement.references[0].buffer].allocation
    assert init is not None
    loop = next(node for node in scop.nodes[init:] if isinstance(node, Loop))
    position = init - loop.carried[0].init
    return Register(scoping.sources[place].get(init, place), loop.number, position)


def registers_in(item: Emit, role: Role, scoping: Scoping) -> list[Register]:
    nodes = (item.place.scop.nodes[number] for number in item.place.run.nodes)
    chosen = (node for node in nodes if isinstance(node, Statement) and node.role is role)
    return [register_of(item.place, node, scoping) for node in chosen]


def _subscripts(site: Site, new: NewBuffer, item: Emit, env: Environment) -> tuple[Expr, ...]:
    region = env.job.region
    access, cells = region.accesses[site], region.scop.statement(site.statement).references[0].cells
    assert isinstance(access.op.data, Indexing)

    def source(atom: Atom) -> Expr | None:
        if isinstance(atom, Parameter):
            return region.names[atom].expr
        return variable(region.atoms[atom]) if isinstance(atom, Variable) else constant(0)

    written: Sequence[Expr | None] = [None] * len(cells)
    if is_direct(access):
        written = access.op.data.references[0].exprs
    subscripts = []
    for own, cell, axis in zip(written, cells, new.private.storage.axes):
        assert cell is not None
        parameters = (atom for atom in cell.variables() if isinstance(atom, Parameter))
        facts = (region.scop.parameters[atom.number] for atom in parameters)
        is_composed = own is None or (axis and all(each.is_subscript for each in facts))
        subscript = cell.substitute(source) if is_composed or own is None else own
        if axis and axis.start is not None:
            subscript -= env.written(axis.start.substitute(item.fixed.get))
        subscripts.append(constant(0) if axis and axis.size == 1 else subscript)
    assert can_be_subscripts(subscripts)
    return tuple(subscripts)


def _redirects(item: Emit, env: Environment) -> Iterator[tuple[Op, Redirect]]:
    for new in env.job.buffers.new:
        storage = new.private.storage
        for statement in item.place.statements if storage.counter in item.place.counters else ():
            if any(reference.buffer == storage.buffer for reference in statement.references):
                subscripts = _subscripts(Site(statement.number, 0), new, item, env)
                yield env.job.region.ops[statement.number], Redirect(new.name, new.type, subscripts)


def _carried_use(op: Op, role: Role, position: int) -> Use:
    assert isinstance(op.data, LoopData)
    return op.data.inits[position] if role is Role.INIT else op.body.ops[-1].uses[position]


def _pass_value(statement: Statement, item: Emit, env: Environment, rewriting: Rewriting) -> None:
    """The statements of `iter_args` have no text: they only say which name holds the value."""
    register = register_of(item.place, statement, env.job.proven.scoping)
    op = env.job.region.ops[statement.number]
    if statement.role in (Role.INIT, Role.UPDATE):
        use = _carried_use(op, statement.role, register.position)
        env.registers[register] = rewriting.operand_name(use)
    else:
        values = op.results if statement.role is Role.RESULT else op.body.arguments[1:]
        for value in values[register.position : register.position + 1]:
            rewriting.alias(value, env.registers[register])


def _name_variables(item: Emit, ops: Sequence[Op], env: Environment, rewriting: Rewriting) -> None:
    """A variable that is now an expression needs a name, if some op takes it as an operand."""
    region = env.job.region
    uses = [u for op in ops for u in op.uses if not u.role or op not in rewriting.changed]
    for statement in region.scop.statements_in(item.place.run.nodes):
        if statement.role in (Role.INIT, Role.UPDATE) and statement.number in item.place.run.nodes:
            position = register_of(item.place, statement, env.job.proven.scoping).position
            uses.append(_carried_use(region.ops[statement.number], statement.role, position))
    variables = {region.atoms[each] for each in item.place.binding}
    needed = (
        use.value for use in uses if use.value in variables and not rewriting.is_renaming(use)
    )
    for value in dict.fromkeys(needed):
        assert value.block and value.block.parent
        rewriting.names[value] = env.define(value.name, value.block.parent)


def _rename_inside(op: Op, env: Environment, rewriting: Rewriting) -> None:
    """The values in an op's regions clash only with those that are visible around it."""
    if not op.regions:
        return
    inner, picked = env.nested(()), dict[str, str]()
    for value in (value for value in defined_in(op) if value.op not in rewriting.dropped):
        if value.name not in picked:
            picked[value.name] = inner.define(value.name, op)
        rename(rewriting, value, picked[value.name])


def _computed(value: Value, rewriting: Rewriting, env: Environment, op: Op) -> str:
    (expr,) = rewriting.applied([value.expr])
    if not expr.terms:
        return (
            f"{rewriting.names[value]} = {era_of(op).spell('arith.constant')} {expr.const} : index"
        )
    operands = print_applied([expr], rewriting.spell, bare=env.job.bare_maps)
    return f"{rewriting.names[value]} = affine.apply {operands}"


def segment_lines(rewriting: Rewriting, text: str, span: Span, indent: str) -> list[str]:
    """With the blank lines at its start, but not what is left of the line before."""
    first, *rest = dedented(rewriting.text_of(text, span).rstrip(), indent)
    return [first.strip(), *rest] if first.strip() else rest


def indent_of(op: Op, env: Environment) -> str:
    parent = op.parent
    if op in env.job.region.roots or parent is None or op.block is not parent.body:
        return indent_at(env.job.text, op.start)
    return loops.body_indent(parent, env.job.step)


def write_run(item: Emit, env: Environment) -> Render:
    job, place = env.job, item.place
    region, scop = job.region, job.region.scop
    rewriting = env.copies[place] = env.rewriting_for(place, place.binding, item.fixed)
    rewriting.redirects = dict(_redirects(item, env))
    nodes = [scop.nodes[number] for number in place.run.nodes]
    is_carried = [isinstance(node, Statement) and node.role in _CARRIED_ROLES for node in nodes]
    tops = [region.ops[node.number] for node, carried in zip(nodes, is_carried) if not carried]
    ops = [op for top in tops for op in top.walk()]
    rewriting.dropped = {region.ops[number] for number in place.run.without}
    rewriting.dropped |= job.buffers.obsolete_views.intersection(ops)
    for value in (value for top in tops for value in (*top.results, *defined_in(top))):
        rename(rewriting, value, value.name)
    rewriting.plan(ops)
    _name_variables(item, ops, env, rewriting)
    for node, carried in zip(nodes, is_carried):
        op = region.ops[node.number]
        if carried:
            _pass_value(scop.statement(node.number), item, env, rewriting)
        elif op not in rewriting.dropped:
            _rename_inside(op, env, rewriting)
            # A peeled iteration leaves the names to the loop that follows it.
            is_early = bool(item.fixed) and job.comments.is_owned_below(op, item)
            env.define_all(op.results, op, rewriting, is_early)

    def render(below: set[str]) -> list[str]:
        results = (value for top in tops for value in top.results)
        used = [
            value
            for value in results
            if rewriting.spell(value).partition("#")[0] in below or value.op in region.roots
        ]
        gone, lines = rewriting.finish(tops, used) if tops else set(), []
        job.survivors.update(dict.fromkeys(op for op in ops if op not in gone))
        for op in tops:
            span = job.comments.segment(op)
            if op in gone:
                own = comments_in(job.text, span)
            else:
                own = segment_lines(rewriting, job.text, span, indent_of(op, env))
            is_copy = not job.comments.belong_to(op, item)
            lines += list(filter(None, without_comments(own))) if is_copy else own
        anchor = region.roots[-1]
        return [*(_computed(v, rewriting, env, anchor) for v in rewriting.computed), *lines]

    return render
