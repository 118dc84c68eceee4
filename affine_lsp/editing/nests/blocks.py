"""The lines of generated code: loops, guards and branches around the user's statements."""

from collections.abc import Sequence
from itertools import dropwhile

from affine_lsp.editing import loops
from affine_lsp.editing.annotations import Annotations, annotations_of
from affine_lsp.editing.names import NewValue, counter_name, derived_name
from affine_lsp.editing.namesakes import defined_in
from affine_lsp.editing.nests.carrying import (
    argument_of,
    loop_of,
    name_results,
    type_of,
    updated_by,
)
from affine_lsp.editing.nests.comments import node_of, ops_of
from affine_lsp.editing.nests.environment import Environment, Register, Render, rename
from affine_lsp.editing.nests.guards import AnnotatedIf
from affine_lsp.editing.nests.headers import Headers
from affine_lsp.editing.nests.shells import can_keep_text, kept_shell, new_shell
from affine_lsp.editing.nests.statements import indent_of, registers_in, segment_lines, write_run
from affine_lsp.editing.rewriting import Rewriting
from affine_lsp.editing.whitespace import indented, without_comments
from affine_lsp.ir.affine import Atom, Expr, Interval, spelling_of, variable
from affine_lsp.polyhedral.generation.codegen import Code, Emit, For, If, Switch, walk_code
from affine_lsp.polyhedral.scop import Role, Statement
from affine_lsp.syntax.lexemes import find_values
from affine_lsp.syntax.spans import Span


def _host_names(code: Sequence[Code], env: Environment) -> set[str]:
    """Those that the last root's own text defines in the code."""
    job, names = env.job, set[str]()
    for item in walk_code(code) if job.region.roots[1:] else ():
        if isinstance(item, Emit):
            registers = registers_in(item, Role.ARGUMENT, job.proven.scoping)
            own = (each for each in registers if not job.is_guest(loop_of(each, env)))
            names.update(argument_of(register, env).name for register in own)
            hosts = (op for op in ops_of(item, job.region) if not job.is_guest(op))
            names.update(value.name for op in hosts for value in (*op.results, *defined_in(op)))
        elif not isinstance(item, If) and not job.is_guest(op := job.region.ops[node_of(item)]):
            names.update(value.name for value in (*op.results, *op.body.arguments))
    return names


def _chain(first: For, env: Environment) -> list[For]:
    """The loops that one `affine.parallel` can have for its variables, as it had them before."""
    chain, scop = [first], env.job.region.scop
    while len(body := chain[-1].body) == 1 and isinstance(inner := body[0], For):
        bands = [loop.place.band for loop in (*chain, inner)]
        ops = {env.job.region.ops[band.counter.loop] for band in bands}
        bounds = (bound for bound in (*inner.range.lower, *inner.range.upper))
        atoms = {atom for bound in bounds if isinstance(bound, Expr) for atom in bound.variables()}
        is_one_op = len(ops) == 1 and scop.loop(bands[0].counter.loop).is_parallel
        is_alike = all(b.is_parallel and b.counter.roles == bands[0].counter.roles for b in bands)
        if not (is_one_op and is_alike) or any(band.counter in atoms for band in bands):
            break
        chain.append(inner)
    return chain


def _interval(loop: For, env: Environment) -> Interval | None:
    def ends(bounds: Sequence[object]) -> list[Interval]:
        exprs = (env.written(bound) for bound in bounds if isinstance(bound, Expr))
        return [found for expr in exprs if (found := expr.interval(env.ranges))]

    starts, stops = ends(loop.range.lower), ends(loop.range.upper)
    if not starts or not stops:
        return None
    low = max(each[0] for each in starts)
    return low, max(min(each[1] for each in stops) - 1, low)


def _without_leading_blanks(lines: Sequence[str]) -> list[str]:
    return list(dropwhile(lambda line: not line, lines))


def _ends_in_terminator(code: Sequence[Code]) -> bool:
    last = code[-1] if code else None
    node = last.place.scop.nodes[last.place.run.nodes[-1]] if isinstance(last, Emit) else None
    return isinstance(node, Statement) and node.role is Role.TERMINATOR


class BlockWriter:
    def __init__(self) -> None:
        self.headers = Headers()

    def block(self, code: Sequence[Code], env: Environment) -> Render:
        comments, pieces = env.job.comments, []
        for position, item in enumerate(code):
            above, following = comments.above(item), code[position + 1 :]
            if isinstance(item, Emit):
                piece = write_run(item, env)
            elif isinstance(item, If):
                piece = self._guard(item, following, env)
            elif isinstance(item, For):
                piece = self._loop(_chain(item, env), following, env)
            else:
                piece = self._switch(item, env)
            # A value that is carried on is in use, though no text may mention it.
            carried = {name.partition("#")[0] for name in env.registers.values()}
            pieces.append((above, piece, comments.below(item), carried))

        def render(below: set[str]) -> list[str]:
            lines, mentioned = list[str](), set(below)
            for above, piece, after, carried in reversed(pieces):
                mentioned |= carried
                own = piece(mentioned)
                text = "\n".join(own)
                mentioned.update(find_values(text, 0, len(text)))
                lines[:0] = [*above, *(_without_leading_blanks(own) if above else own), *after]
            return lines

        return render

    def _guard(self, item: If, following: Sequence[Code], env: Environment) -> Render:
        """Where the guard fails, the carried values pass on unchanged."""
        registers, inner = updated_by(item, env), env.nested(_host_names(item.body, env))
        body = self.block(item.body, inner)
        fallbacks = [env.registers[register] for register in registers]
        results = name_results(registers, following, "next", env)
        env.registers.update(zip(registers, results.spellings))
        values = [inner.registers[register] for register in registers]
        choice = loops.Choice(
            results.declared, values, fallbacks, [type_of(r, env) for r in registers]
        )
        constraints = [(env.written(expr), is_equality) for expr, is_equality in item.constraints]

        def render(_: set[str]) -> list[str]:
            lines = _without_leading_blanks(body(set()))
            if not without_comments(lines) and not registers:
                return lines
            job = env.job
            annotations = item.annotations if isinstance(item, AnnotatedIf) else Annotations()
            return loops.guarded(
                lines, constraints, spelling_of, job.step, job.bare_maps, choice, annotations
            )

        return render

    def _switch(self, item: Switch, env: Environment) -> Render:
        job, branch = env.job, item.place.branch
        op = job.region.ops[branch.number]
        binding: dict[Atom, Expr] = {each: each.expr for each in branch.domain.variables}
        rewriting = env.copies[item.place] = env.rewriting_for(item.place, binding, item.fixed)
        bodies = [self.block(arm, env.nested(_host_names(arm, env))) for arm in item.arms]
        env.define_all(op.results, op, rewriting)

        def render(_: set[str]) -> list[str]:
            rewriting.plan([op])
            rewriting.rewrite_own_text(op)
            lines, span, indent = list[str](), job.comments.segment(op), indent_of(op, env)
            start = span.start
            for block, body in zip(op.blocks(), bodies):
                segments = job.comments.segments(block)
                lines += segment_lines(
                    rewriting, job.text, Span(start, segments.opening.end), indent
                )
                closing = rewriting.lines_of(job.text, segments.closing, indent + job.step)
                lines += indented([*body(set()), *closing], job.step)
                start = segments.span.end
            return lines + segment_lines(rewriting, job.text, Span(start, span.end), indent)

        return render

    def _enter(self, chain: Sequence[For], env: Environment, rewriting: Rewriting) -> Environment:
        """The environment of the body, in which the counters have their names."""
        region, inner = env.job.region, env.nested(_host_names(chain[-1].body, env))
        for loop in chain:
            counter = loop.place.band.counter
            value = region.induction_variable(counter.loop)
            if (wish := counter_name(value.name, counter.roles)) != value.name:
                name = inner.define_new(wish)
            else:
                name = inner.define(value.name, region.ops[counter.loop])
            rename(rewriting, value, name)
            new = NewValue(name)
            if ends := _interval(loop, inner):
                inner.ranges[new] = ends
            inner.atoms[counter] = variable(new)
        return inner

    def _carry(
        self, first: For, env: Environment, inner: Environment, rewriting: Rewriting
    ) -> dict[Register, loops.Carried]:
        """The loop's `iter_args`, which `inner` then holds."""
        carried = {}
        for register in updated_by(first, env):
            argument = argument_of(register, env)
            if first.place.band.counter.counts_tiles:
                name = inner.define_new(derived_name(argument.name, "tile"))
            else:
                name = inner.define(argument.name, loop_of(register, env))
            rename(rewriting, argument, name)
            carried[register] = loops.Carried(name, env.registers[register], type_of(register, env))
            inner.registers[register] = name
        return carried

    def _loop(self, chain: Sequence[For], following: Sequence[Code], env: Environment) -> Render:
        job, first = env.job, chain[0]
        number, outer = node_of(first), first.place.outer_binding if first.own else {}
        op = job.region.ops[number]
        rewriting = env.copies[first.place] = env.rewriting_for(first.place, outer, first.fixed)
        inner = self._enter(chain, env, rewriting)
        carried = self._carry(first, env, inner, rewriting)
        body = self.block(chain[-1].body, inner)
        yields = [inner.registers[register] for register in carried]
        results = name_results(list(carried), following, "partial", env)
        env.registers.update(zip(carried, results.spellings))
        if job.region.scop.loop(number).reduces:
            env.define_all(op.results, op, rewriting)
        is_users_loop = not first.place.band.counter.counts_tiles
        old_yield = loops.yield_of(op) if is_users_loop and carried else None
        is_named_alike = not carried or ", ".join(results.declared) == loops.result_names(op)
        is_unused = (
            not op.results and not any(updated_by(item, env) for item in following) and env.is_top
        )
        if (is_named_alike or is_unused) and can_keep_text(chain, list(carried), env, rewriting):
            shell = kept_shell(chain, env, rewriting, list(carried.values()), yields)
        else:
            header = self.headers.generated(chain, inner, rewriting, list(carried.values()))
            types = [each.type for each in carried.values()]
            closing = [loops.yield_line(yields, types, annotations_of(old_yield))] if yields else []
            shell = new_shell(chain, env, loops.assigned(results.declared, header), closing)
        buffers = [new for loop in chain for new in job.buffers.allocated_in(loop.place)]
        may_go = bool(job.region.scop.loop(node_of(chain[-1])).body) and not carried

        def render(_: set[str]) -> list[str]:
            lines = body(set())
            if may_go and not without_comments(lines):
                return lines
            if is_users_loop:
                job.survivors.update(dict.fromkeys(filter(None, (op, old_yield))))
            lines = lines if shell.is_kept else _without_leading_blanks(lines)
            end = len(lines) - _ends_in_terminator(chain[-1].body)
            lines[end:end] = [line for new in buffers for line in new.dealloc]
            allocs = [line for new in buffers for line in new.alloc]
            return [
                *shell.header,
                *indented([*allocs, *lines, *shell.closing], shell.step),
                *shell.footer,
            ]

        return render
