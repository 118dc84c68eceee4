"""Iterations, cells and dependences in the user's own names."""

from collections.abc import Mapping, Sequence

from affine_lsp.editing.expressions import print_expr
from affine_lsp.features.wording.prose import code, line_link
from affine_lsp.ir.affine import Expr
from affine_lsp.ir.memory.access import Access, Doubt
from affine_lsp.ir.memory.assumptions import Assumptions
from affine_lsp.ir.memory.buffers import Origin
from affine_lsp.ir.memory.domains import Cases, Constraint
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Condition, Indexing, Op
from affine_lsp.polyhedral.analysis.dependences import Dependence, DistanceRange
from affine_lsp.polyhedral.analysis.hazards import Overrun
from affine_lsp.polyhedral.analysis.witnesses import Instance, Witness

ASSUMPTION = code("assume-distinct-arguments")


def kind_text(source: Access, sink: Access) -> str:
    """Returns a phrase such as `read after write`.

    A dealloc orders what a write would, but is not called one.
    """
    later, earlier = (
        "free" if a.is_dealloc else "write" if a.writes else "read" for a in (sink, source)
    )
    return f"{later} after {earlier}"


def dependence_kind(dependence: Dependence) -> str:
    """Adds "may" unless it is certain, as it is that a buffer is freed."""
    source, sink = dependence.source, dependence.sink
    is_sure = dependence.is_certain or (sink.is_dealloc and source.buffer == sink.buffer)
    return ("" if is_sure else "may ") + kind_text(source, sink)


def op_name(op: Op) -> str:
    name = op.spelling.strip('"')
    return f"{name} {op.symbol}" if effect_of(op) is Effect.CALL else name


def noun(access: Access) -> str:
    """Returns `the store`, `the call`, or the op's name."""
    if access.is_transfer:
        return "the store" if access.writes else "the load"
    if effect_of(access.op) is Effect.CALL:
        return f"the call of {code(access.op.symbol)}"
    if has_trait(access.op, Trait.CONDITIONAL) and not access.doubt:
        return f"every arm of the {code(op_name(access.op))}"
    return code(op_name(access.op))


def located(access: Access) -> str:
    return f"{noun(access)} at {line_link(access.op)}"


def buffer_text(access: Access) -> str:
    return (
        "any memory that it can reach"
        if access.buffer.origin is Origin.WORLD
        else code(access.name)
    )


def reference(access: Access) -> str:
    """Spells it as the op does, such as `%a[%i + 1]`."""
    data = access.op.data
    if not access.is_transfer or not isinstance(data, Indexing):
        return buffer_text(access)
    return code(f"{access.name}[{', '.join(map(print_expr, data.references[0].exprs))}]")


def cell_text(access: Access, instance: Instance) -> str:
    if instance.cell is None:
        return buffer_text(access)
    return code(f"{access.name}[{', '.join('?' if n is None else str(n) for n in instance.cell)}]")


def assignments(values: Mapping[str, object]) -> str:
    text = ", ".join(f"{name} = {value}" for name, value in values.items())
    return code(f"({text})" if len(values) > 1 else text)


def with_symbols(instance: Instance) -> str:
    if instance.is_hypothetical:
        return f", if a run can have {assignments(instance.symbols)}"
    return f", when {assignments(instance.symbols)}" if instance.symbols else ""


def happening(access: Access, instance: Instance) -> str:
    who = f"iteration {assignments(instance.iteration)}" if instance.iteration else "this"
    return f"{who} {'writes' if access.writes else 'reads'} {cell_text(access, instance)}"


def overrun_text(access: Access, overrun: Overrun) -> str:
    instance, name = overrun.instance, code(access.name)
    axis = f"dimension {overrun.axis} of {name}" if len(access.subscripts or ()) > 1 else name
    index = (instance.cell or ())[overrun.axis]
    is_below = index is not None and index < 0
    limit = "starts at 0" if is_below else f"has size {print_expr(overrun.extent)}"
    return f"{happening(access, instance)}, but {axis} {limit}{with_symbols(instance)}"


def _relation(constraint: Constraint, variables: Sequence[object]) -> str:
    """Puts the innermost variable alone on the left."""
    expr, is_equality = constraint
    atom = next((v for v in reversed(variables) if v in expr.terms), next(iter(expr.terms), None))
    factor = expr.terms.get(atom, 0)
    left = Expr({atom: abs(factor)} if factor else {})
    right = left - expr if factor >= 0 else expr + left
    operator = "=" if is_equality else ">=" if factor >= 0 else "<="
    if right.terms and (operator, right.const) in ((">=", 1), ("<=", -1)):
        operator, right = operator[0], right - right.const
    return f"{print_expr(left)} {operator} {print_expr(right)}"


def condition_text(cases: Cases, variables: Sequence[object]) -> str:
    """Returns no text if the cases always hold."""
    if any(not case for case in cases):
        return ""
    if len(cases) > 3 or sum(map(len, cases)) > 6:
        return "in some iterations"
    each = (" and ".join(code(_relation(c, variables)) for c in case) for case in cases)
    return "when " + ", or ".join(each)


def doubt_text(access: Access) -> str | None:
    control, name = access.domain.opaque_control, code(access.name)
    if access.is_dealloc:
        return f"{located(access)} frees all of it"
    if access.op.opacity:
        return f"{located(access)} {access.op.opacity.reason}"
    if access.buffer.origin is Origin.WORLD and has_trait(access.op, Trait.SYNCHRONIZES):
        return f"{located(access)} synchronizes with other threads, which may touch it"
    if access.buffer.origin is Origin.WORLD:
        return f"the effects of {located(access)} are not known"
    if access.doubt:
        return {
            Doubt.SUBSCRIPT: f"the subscript of {reference(access)} is not affine",
            Doubt.DATA: f"the subscript of {reference(access)} depends on data",
            Doubt.EFFECT: f"{located(access)} may touch any cell of {name}",
            Doubt.LAYOUT: f"the layout of {name} may give two subscripts one cell",
            Doubt.ALIAS: f"{name} may be the same buffer in different iterations",
            Doubt.WRAP: f"the vector at {line_link(access.op)} may run past the end of its row",
        }.get(access.doubt)
    if control is None:
        return None
    if has_trait(control, Trait.CONDITIONAL) and not isinstance(control.data, Condition):
        return f"it depends on the {code(op_name(control))} at {line_link(control)}"
    return f"the {code(op_name(control))} at {line_link(control)} is not affine"


def why_uncertain(first: Access, second: Access) -> str:
    worlds = [access for access in (first, second) if access.buffer.origin is Origin.WORLD]
    if not worlds and first.buffer != second.buffer:
        return f"{code(first.name)} and {code(second.name)} may alias"
    ordered = sorted((*worlds, first, second), key=lambda a: a.doubt is None)
    return next(filter(None, map(doubt_text, ordered)), "the two may meet")


def _range_text(ends: DistanceRange) -> str:
    low, high = ends
    if low is not None and high is not None:
        return str(low) if low == high else f"{low}..{high}"
    return f">= {low}" if low is not None else f"<= {high}" if high is not None else "any"


def _direction(ends: DistanceRange) -> str:
    low, high = ends
    sign = "<" if low is not None and low >= 0 else ">" if high is not None and high <= 0 else "*"
    return "=" if ends == (0, 0) else sign + "=" * (0 in ends and sign != "*")


def distance_text(dependence: Dependence) -> str:
    distance = ", ".join(map(_range_text, dependence.distance))
    direction = ", ".join(map(_direction, dependence.distance))
    return f"distance {code(f'({distance})')}, direction {code(f'({direction})')}"


def carried_distance(dependence: Dependence) -> str:
    return _range_text(dependence.distance[dependence.depth - 1])


def carrier_text(dependence: Dependence) -> str:
    if dependence.carrier:
        variable = dependence.source.domain.levels[dependence.depth - 1].variable
        return f"carried by {code(variable.name)}"
    if not dependence.shared:
        return "with no loop in common"
    variable = dependence.source.domain.levels[dependence.shared - 1].variable
    return f"within one iteration of {code(variable.name)}"


def example(dependence: Dependence, witness: Witness | None = None) -> str:
    """Returns a phrase such as `iteration %i = 1 reads %a[0], written at %i = 0`."""
    witness, source, sink = witness or dependence.witness(), dependence.source, dependence.sink
    who = f"iteration {assignments(witness.second)}" if witness.second else line_link(sink.op)
    verb = "reads" if not sink.writes else "overwrites"
    cell, earlier = cell_text(sink, witness.sink), cell_text(source, witness.source)
    alias = f" as {earlier}" if earlier != cell else ""
    when = assignments(witness.first) if witness.first else line_link(source.op)
    past = "written" if source.writes else "read"
    return f"{who} {verb} {cell}, {past}{alias} at {when}{with_symbols(witness.sink)}"


def ends_text(dependence: Dependence) -> str:
    """Returns a phrase such as `read after write, line 5 and line 8`."""
    source, sink = dependence.source, dependence.sink
    lines = " and ".join(dict.fromkeys(line_link(access.op) for access in (sink, source)))
    return f"{kind_text(source, sink)}, {lines}"


def evidence(dependence: Dependence) -> str:
    """Gives an example if the dependence is certain, and otherwise says why it is not."""
    if dependence.doubt:
        return why_uncertain(*(end.access for end in dependence.ends))
    if not dependence.is_certain:
        symbols = assignments(dependence.witness().sink.symbols)
        name = code(dependence.sink.name)
        if not dependence.real_pairs.is_empty():
            return f"a cell of {name} is shared for {symbols}, but no run is known to have that"
        return f"a cell of {name} is shared only for values that no valid run has, as {symbols}"
    return example(dependence)


def assumption_text(assumptions: Assumptions) -> str:
    """Returns what follows "assumes". It covers all of them: one by name, and several as a kind."""
    pairs, parts = assumptions.distinct, []
    if len(pairs) == 1:
        parts.append(f"{code(pairs[0][0].name)} and {code(pairs[0][1].name)} do not alias")
    elif pairs:
        has_global = any(buffer.origin is Origin.GLOBAL for pair in pairs for buffer in pair)
        parts.append("distinct arguments and globals" if has_global else "distinct arguments")
    if len(assumptions.injective) == 1:
        parts.append(f"the strides of {code(assumptions.injective[0].name)} repeat no cell")
    elif assumptions.injective:
        parts.append("the arguments' strides repeat no cell")
    return ", and ".join(parts)


def assuming(assumptions: Assumptions) -> str:
    """Returns the end of a title or a message that rests on them."""
    return f" (assumes {assumption_text(assumptions)})" if assumptions else ""
