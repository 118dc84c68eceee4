"""Writes generated code: the loops, guards and branches around the user's statements."""

from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.editing import loops
from affine_lsp.editing.annotations import Annotations, annotations_of
from affine_lsp.editing.names import NewValue, counter_name, derived_name
from affine_lsp.editing.namesakes import defined_in
from affine_lsp.editing.nests.comments import node_of
from affine_lsp.editing.nests.environment import Environment, Render
from affine_lsp.editing.nests.frames import can_keep_frame, kept_frame, new_frame
from affine_lsp.editing.nests.guards import AnnotatedIf
from affine_lsp.editing.nests.headers import Headers
from affine_lsp.editing.nests.registers import Register, ops_with_text
from affine_lsp.editing.nests.results import name_results, updated_by
from affine_lsp.editing.nests.statements import indent_of, segment_lines, write_run
from affine_lsp.editing.rewriting import Rewriting
from affine_lsp.editing.whitespace import indented, without_comments, without_leading_blanks
from affine_lsp.ir.affine import Atom, Expr, Interval, variable
from affine_lsp.ir.memory.control import counter_interval
from affine_lsp.polyhedral.composition.derivation import continues_op
from affine_lsp.polyhedral.generation.codegen import Code, Emit, EmitBranch, For, If, walk_code
from affine_lsp.polyhedral.scop import Role, Statement
from affine_lsp.syntax.lexemes import find_values
from affine_lsp.syntax.spans import Span


def _names_of_last_root(code: Sequence[Code], env: Environment) -> set[str]:
    """Returns the names that the last root's text defines in the code, if other roots join it."""
    context, names = env.context, set[str]()
    if len(context.region.roots) == 1:
        return names
    for item in walk_code(code):
        if isinstance(item, Emit):
            registers = context.registers_in(item, Role.ARGUMENT)
            names.update(r.argument.name for r in registers if context.is_in_last_root(r.loop))
            for op in filter(context.is_in_last_root, ops_with_text(item.place, context.region)):
                names.update(value.name for value in (*op.results, *defined_in(op)))
        elif isinstance(item, For | EmitBranch):
            op = context.region.ops[node_of(item)]
            if context.is_in_last_root(op):
                names.update(value.name for value in (*op.results, *op.body.arguments))
    return names


def _chain(first: For, env: Environment) -> list[For]:
    """Returns the loops that are written as one op, starting with this one."""
    chain = [first]
    while len(body := chain[-1].body) == 1 and isinstance(body[0], For):
        if not continues_op(env.context.region.scop, chain, body[0]):
            break
        chain.append(body[0])
    return chain


def _interval(loop: For, env: Environment) -> Interval | None:
    """Returns constant bounds of the loop's counter, if its header shows any."""

    def written(bounds: Sequence[object]) -> list[Expr]:
        return [env.written(bound) for bound in bounds if isinstance(bound, Expr)]

    return counter_interval(written(loop.range.lower), written(loop.range.upper), env.ranges)


def _ends_in_terminator(code: Sequence[Code]) -> bool:
    last = code[-1] if code else None
    node = last.place.scop.nodes[last.place.run.nodes[-1]] if isinstance(last, Emit) else None
    return isinstance(node, Statement) and node.role is Role.TERMINATOR


def _enter(chain: Sequence[For], env: Environment, rewriting: Rewriting) -> Environment:
    """Returns the environment of the loop's body, in which the counters have their names."""
    region, inner = env.context.region, env.nested(_names_of_last_root(chain[-1].body, env))
    for loop in chain:
        counter = loop.place.band.counter
        value = region.induction_variable(counter.loop)
        if (wish := counter_name(value.name, counter.roles)) != value.name:
            name = inner.define_new(wish)
        else:
            name = inner.define(value.name, region.ops[counter.loop])
        rewriting.rename(value, name)
        new = NewValue(name)
        if interval := _interval(loop, inner):
            inner.ranges[new] = interval
        inner.atoms[counter] = variable(new)
    return inner


def _iter_args(loop: For, env: Environment, inner: Environment) -> dict[Register, loops.IterArg]:
    """Gives the loop an argument for each register that it updates, which `inner` then holds."""
    iter_args = {}
    for register in updated_by(loop, env):
        if loop.place.band.counter.counts_tiles:
            name = inner.define_new(derived_name(register.argument.name, "tile"))
        else:
            name = inner.define(register.argument.name, register.loop)
        env.copies[loop.place].rename(register.argument, name)
        iter_args[register] = loops.IterArg(name, env.registers[register], register.type)
        inner.registers[register] = name
    return iter_args


@dataclass(frozen=True, slots=True)
class _Piece:
    """Describes one item of a block, named but not yet rendered."""

    comments_above: list[str]
    render: Render
    comments_below: list[str]
    in_registers: set[str]  # These names are in use after it, though no text may mention them.


def _rendered(pieces: Sequence[_Piece]) -> list[list[str]]:
    """Returns the lines of each piece, without the ops that no later piece has a use for."""
    rendered, mentioned = [], set[str]()
    for piece in reversed(pieces):
        mentioned |= piece.in_registers
        lines = piece.render(mentioned)
        mentioned.update(find_values("\n".join(lines)))
        if piece.comments_above:
            lines = piece.comments_above + without_leading_blanks(lines)
        rendered.append(lines + piece.comments_below)
    return rendered[::-1]


def _lines(pieces: Sequence[_Piece]) -> list[str]:
    return [line for lines in _rendered(pieces) for line in lines]


class BlockWriter:
    """Writes the blocks of one edit, and collects the bounds that must be computed before them."""

    def __init__(self) -> None:
        self.headers = Headers()

    def write(self, code: Sequence[Code], env: Environment) -> list[list[str]]:
        """Returns the lines of each item of the outermost block."""
        return _rendered(self._block(code, env))

    def _block(self, code: Sequence[Code], env: Environment) -> list[_Piece]:
        """Names the values of each item of a block, from the first to the last."""
        comments, pieces = env.context.comments, []
        for position, item in enumerate(code):
            above = comments.above(item)
            if isinstance(item, Emit):
                render = write_run(item, env)
            elif isinstance(item, If):
                render = self._guard(item, code[position + 1 :], env)
            elif isinstance(item, For):
                render = self._loop(_chain(item, env), code[position + 1 :], env)
            else:
                render = self._branch(item, env)
            in_registers = {name.partition("#")[0] for name in env.registers.values()}
            pieces.append(_Piece(above, render, comments.below(item), in_registers))
        return pieces

    def _guard(self, item: If, following: Sequence[Code], env: Environment) -> Render:
        """Writes a new `affine.if`. Where it fails, the registers pass on unchanged."""
        registers = updated_by(item, env)
        inner = env.nested(_names_of_last_root(item.body, env))
        body = self._block(item.body, inner)
        unchanged = [env.registers[register] for register in registers]
        guard = loops.NewGuard(
            [(env.written(expr), is_equality) for expr, is_equality in item.constraints],
            item.annotations if isinstance(item, AnnotatedIf) else Annotations(),
            results=name_results(registers, following, "next", env).declared,
            types=[register.type for register in registers],
            then_values=[inner.registers[register] for register in registers],
            else_values=unchanged,
        )

        def render(_: set[str]) -> list[str]:
            lines = without_leading_blanks(_lines(body))
            if not without_comments(lines) and not registers:
                return lines
            return loops.guarded(lines, guard, env.context.indent_unit, env.context.bare_maps)

        return render

    def _branch(self, item: EmitBranch, env: Environment) -> Render:
        """Writes a branch of the user's, with new contents for its arms."""
        context, branch = env.context, item.place.branch
        op = context.region.ops[branch.number]
        binding: dict[Atom, Expr] = {each: each.expr for each in branch.domain.variables}
        rewriting = env.rewriting_for(item.place, binding, item.fixed)
        arms = [self._block(arm, env.nested(_names_of_last_root(arm, env))) for arm in item.arms]
        env.define_all(op.results, op, rewriting)

        def render(_: set[str]) -> list[str]:
            rewriting.plan([op])
            rewriting.rewrite_own_text(op)
            text = context.text
            indent = indent_of(op, env)
            unit = context.indent_unit
            start, end = context.comments.segment(op)
            lines: list[str] = []
            for block, arm in zip(op.blocks(), arms):
                segments = context.comments.segments(block)
                lines += segment_lines(rewriting, text, Span(start, segments.opening.end), indent)
                closing = rewriting.lines_of(text, segments.closing, indent + unit)
                lines += indented([*_lines(arm), *closing], unit)
                start = segments.span.end
            return lines + segment_lines(rewriting, text, Span(start, end), indent)

        return render

    def _loop(self, chain: Sequence[For], following: Sequence[Code], env: Environment) -> Render:
        """Writes one loop op. It keeps the user's header if that still says the right thing."""
        context, first, scop = env.context, chain[0], env.context.region.scop
        op = context.region.ops[node_of(first)]
        outer_binding = first.place.outer_binding if first.own else {}
        rewriting = env.rewriting_for(first.place, outer_binding, first.fixed)
        inner = _enter(chain, env, rewriting)
        by_register = _iter_args(first, env, inner)
        registers, iter_args = list(by_register), list(by_register.values())
        body = self._block(chain[-1].body, inner)
        yields = [inner.registers[register] for register in registers]
        results = name_results(registers, following, "partial", env).declared
        if scop.loop(node_of(first)).reduces:
            env.define_all(op.results, op, rewriting)

        is_tile_loop = first.place.band.counter.counts_tiles
        old_yield = loops.yield_of(op) if registers and not is_tile_loop else None
        has_old_results = not registers or ", ".join(results) == loops.result_names(op)
        needs_no_results = (
            not op.results and env.is_top and not any(updated_by(item, env) for item in following)
        )
        if (has_old_results or needs_no_results) and can_keep_frame(chain, registers, env):
            frame = kept_frame(chain, env, [each.init for each in iter_args], yields)
        else:
            header = self.headers.generated(chain, inner, rewriting, iter_args)
            types = [register.type for register in registers]
            new_yield = (
                loops.yield_line(yields, types, annotations_of(old_yield)) if yields else None
            )
            frame = new_frame(chain, env, loops.assigned(results, header), new_yield)
        buffers = [new for loop in chain for new in context.buffers.allocated_in(loop.place)]
        # A loop that the user left empty stays. One that the edit empties goes.
        goes_if_empty = bool(scop.loop(node_of(chain[-1])).body) and not registers

        def render(_: set[str]) -> list[str]:
            lines = _lines(body)
            if goes_if_empty and not without_comments(lines):
                return lines
            if not is_tile_loop:
                context.survivors.update(dict.fromkeys(filter(None, (op, old_yield))))
            if not frame.is_kept:
                lines = without_leading_blanks(lines)
            end = len(lines) - 1 if _ends_in_terminator(chain[-1].body) else len(lines)
            allocs = [line for new in buffers for line in new.alloc]
            deallocs = [line for new in buffers for line in new.dealloc]
            lines = [*allocs, *lines[:end], *deallocs, *lines[end:], *frame.closing]
            return [*frame.header, *indented(lines, frame.indent_unit), *frame.footer]

        return render
