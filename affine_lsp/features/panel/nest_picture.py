"""Builds what the panel shows of the loop at the cursor: its verdict, drawings and dependences."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from affine_lsp.features.panel.nest import Drawing, Nest, deepest_in, nest_at, verdict_of
from affine_lsp.features.panel.places import Json, Places
from affine_lsp.features.panel.sentences import claim_of, reason_of
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import plain
from affine_lsp.ir.affine import spelling_of
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.domains import Level, body_domain, domain_of
from affine_lsp.ir.ops import LoopData, Op, Value
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.analysis.dependences import Dependence
from affine_lsp.polyhedral.pictures.arrows import Arrow

LoopNames = Mapping[Value, str]


def loop_names(root: Op, places: Places) -> LoopNames:
    """Names each loop in and around `root`, with its line where another has the same name."""
    inside = (dim for op in root.walk() if isinstance(op.data, LoopData) for dim in op.data.dims)
    variables = [*domain_of(root).variables, *(dim.variable for dim in inside)]
    counts = Counter(variable.name for variable in variables)

    def name(variable: Value) -> str:
        place = places.of(variable.name, variable.span)
        line = place["range"]["start"]["line"] + 1
        return f"{place['label']} (line {line})" if counts[variable.name] > 1 else place["label"]

    return {variable: name(variable) for variable in variables}


def dependence_json(dependence: Dependence, names: LoopNames, places: Places) -> Json:
    def end(access: Access) -> Json:
        return places.of(plain(phrases.reference(access)), access.op)

    source, sink = dependence.source, dependence.sink
    named = next((access for access in (sink, source) if access.memref), sink)
    level = source.domain.levels[dependence.depth - 1] if dependence.carrier else None
    return {
        "kind": dependence.kind,
        "meaning": phrases.kind_text(source, sink),
        "memref": named.name,
        "source": end(source),
        "sink": end(sink),
        "carrier": level and names[level.variable],
        "distance": [list(ends) for ends in dependence.distance],
        "doubt": plain(phrases.why_uncertain(source, sink)) if dependence.doubt else None,
    }


def _value_json(loop: Op, value: Value, names: LoopNames, places: Places) -> Json:
    """Lists a value of `iter_args` as a dependence, from the yield to the next iteration."""
    *outer, own = body_domain(loop).levels
    step = own.dim.step.as_constant
    return {
        "kind": "flow",
        "meaning": "a value of iter_args",
        "memref": value.name,
        "source": places.of(value.name, loop.body.terminator or loop),
        "sink": places.of(value.name, value.span),
        "carrier": names[own.variable],
        "distance": [*([0, 0] for _ in outer), [step or 1, step]],
        "doubt": None,
    }


def _value_arrows(drawing: Drawing) -> Iterator[Arrow]:
    """Joins each iteration of the last axis to the next, as the first row of the table does."""
    last = len(drawing.window.axes) - 1
    siblings = list(drawing.window.siblings)
    own = (siblings.index(drawing.window.levels[-1]),) if len(siblings) > 1 else ()
    points = (point for point in drawing.points if point[last + 1 :] == own)
    for before, after in pairwise(points):
        if before[:last] == after[:last]:
            yield Arrow(before, after, 0)


def arrow_json(arrow: Arrow) -> Json:
    return {"from": list(arrow.source), "to": list(arrow.sink), "dependence": arrow.dependence}


def window_json(drawing: Drawing, loop: Op, names: LoopNames, places: Places) -> Json:
    """Returns all of a drawing but its arrows."""
    window = drawing.window
    axes = [window.levels[axis] for axis in window.axes]
    siblings = window.siblings if len(window.siblings) > 1 else ()
    return {
        "axes": [level.variable.spelling for level in axes],
        "title": " × ".join(names[level.variable] for level in axes),
        "marked": [level.loop is loop for level in axes],
        "strides": [level.dim.step.as_constant or 1 for level in axes],
        "siblings": [places.of(level.variable.name, level.loop) for level in siblings],
        "fixed": [f"{spelling_of(atom)} = {value}" for atom, value in window.fixed.items()],
        "points": [list(point) for point in drawing.points],
    }


def _arrows_json(drawing: Drawing, loop: Op, nest: Nest, has_value: bool) -> Json:
    """Returns the arrows, the one that the sentence speaks of, and the end of that sentence."""
    arrows, example = list(drawing.arrows), drawing.example
    pointed = example and example.arrow
    if has_value:
        handed = list(_value_arrows(drawing))
        arrows = handed + [Arrow(it.source, it.sink, it.dependence + 1) for it in arrows]
        pointed = next(iter(handed), None)
    return {
        "arrows": list(map(arrow_json, arrows)),
        "example": pointed and arrow_json(pointed),
        "reason": reason_of(loop, nest, example.witness if example else None),
    }


def _path(loop: Op, nest: Nest) -> Sequence[Level]:
    """Returns the loops from the outermost, through the first drawing's, to an innermost one."""
    last = nest.drawings[0].window.levels[-1].loop if nest.drawings else loop
    return body_domain(deepest_in(last)).levels


def _nature(loop: Op) -> str:
    return "unknown" if has_problems(loop) else verdict_of(loop).nature.name.lower()


def nest_json(loop: Op, places: Places) -> Json:
    nest = nest_at(loop)
    names, parallelism = loop_names(nest.root, places), nest.parallelism
    rows = [dependence_json(dependence, names, places) for dependence in nest.dependences]
    if value := parallelism and not nest.lead and parallelism.carried_value:
        rows.insert(0, _value_json(loop, value, names, places))
    own = [level.variable for level in body_domain(loop).levels if level.loop is loop]
    return {
        **places.of(", ".join(variable.name for variable in own), loop),
        "carriers": [names[variable] for variable in own],
        "nature": _nature(loop),
        "claim": parallelism and claim_of(loop, parallelism),
        "reason": parallelism and reason_of(loop, nest, None),
        "loops": [
            places.of(level.variable.name, level.variable.span)
            | {"nature": _nature(level.loop), "marked": level.loop is loop}
            for level in _path(loop, nest)
        ],
        "dependences": rows,
        "windows": [
            window_json(drawing, loop, names, places)
            | _arrows_json(drawing, loop, nest, bool(value))
            for drawing in nest.drawings
        ],
        "note": nest.note,
    }
