"""Words a difference between two versions: what a caller sees, and where it comes from."""

from dataclasses import dataclass, replace

from affine_lsp.equivalence.interpreter.stops import Misuse
from affine_lsp.equivalence.interpreter.values import Cell, Number, Step
from affine_lsp.equivalence.witnesses.changes import common_length
from affine_lsp.equivalence.witnesses.results import (
    ChangedOp,
    Different,
    Fault,
    Making,
    Origin,
    OtherEvent,
    OtherSizes,
    OtherValue,
    Parting,
    StrayNest,
)
from affine_lsp.features.wording.phrases import assignments
from affine_lsp.features.wording.prose import code, line_link
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.syntax.lexemes import without_comments
from affine_lsp.syntax.spans import Span

_MAX_QUOTE = 72
_AFTER_CHANGE = 12  # A quote shows at least so many characters from the first that differs.
_FAULTS = {
    Misuse.AFTER_FREE: "uses {} after it is freed",
    Misuse.AFTER_RETURN: "uses {} after the function or scope that had it on its stack has ended",
    Misuse.WRONG_FREE: "frees {}, which is not on the heap",
    Misuse.CONSTANT_WRITTEN: "writes to the constant {}",
    Misuse.WRONG_CAST: "casts {} to a type that has other sizes, strides or another offset",
    Misuse.NO_SUCH_AXIS: "asks for an axis that {} does not have",
    Misuse.OTHER_SIZES: "takes {} and another memref, whose sizes do not fit",
    Misuse.ZERO_DIVISOR: "divides by zero",
    Misuse.DIVISION_OVERFLOW: "divides the least integer by -1",
    Misuse.STEP_NOT_POSITIVE: "has a step that is not positive",
    Misuse.RACE: "has a race on {}",
    Misuse.BROKEN_PROMISE: "takes operands for which it is not defined",
    Misuse.UNDEFINED_VALUE: "depends on poison, or on a cell that nothing has written",
}


@dataclass(frozen=True)
class Wording:
    """Holds a headline, the lines that explain it, and the place in each version."""

    headline: str
    details: tuple[str, ...] = ()
    before: Op | Span | None = None
    after: Op | Span | None = None

    @property
    def spans(self) -> list[Span | None]:
        places = self.before, self.after
        return [each.name_span if isinstance(each, Op) else each for each in places]


def _numbers(first: Number, second: Number) -> tuple[str, str]:
    """Shows as few digits as tell the two apart."""
    if isinstance(first, bool) and isinstance(second, bool):
        return str(first).lower(), str(second).lower()
    if isinstance(first, float) and isinstance(second, float):
        for digits in (6, 9):
            if (texts := (f"{first:.{digits}g}", f"{second:.{digits}g}"))[0] != texts[1]:
                return texts
    return repr(first), repr(second)


def cell_text(cell: Cell) -> str:
    is_named = cell.name[0] in "%@"
    if cell.subscripts is None:
        return code(cell.name) if is_named else cell.name
    subscripts = f"[{', '.join(map(str, cell.subscripts))}]"
    return code(cell.name + subscripts) if is_named else f"{code(subscripts)} of {cell.name}"


def op_text(op: Op) -> str:
    return f"{code(op.name)} at {line_link(op)}"


def _at(step: Step) -> str:
    iteration = f" for {assignments(step.iteration)}" if step.iteration else ""
    return f"at {line_link(step.op)}{iteration}"


def _run(step: Step) -> str:
    return f"{code(step.op.name)} {_at(step)}"


def _shape(sizes: tuple[int, ...]) -> str:
    return "x".join(map(str, sizes))


def _source(origin: Origin) -> str:
    if origin.making is Making.UNDEFINED and origin.maker:
        return f"poison from {op_text(origin.maker)}"
    if store := origin.store:
        is_in_memory = store.cell is not None and store.cell.subscripts is not None
        copy = f", a copy of {cell_text(origin.copied)}" if origin.copied else ""
        return f"the value {'stored' if is_in_memory else 'handed on'} {_at(store)}{copy}"
    if origin.making is Making.UNDEFINED:
        return "a cell that nothing has written"
    if origin.argument:
        return f"the argument {code(origin.argument)}"
    if origin.making is Making.INPUT:
        return "what it held on entry"
    return f"the result of {op_text(origin.maker)}" if origin.maker else str(origin.value)


def _reading(origin: Origin) -> tuple[str, Op | None]:
    load, user, store = origin.load, origin.user, origin.store
    if origin.is_final:
        return (
            (f"it holds {_source(origin)}", store.op) if store else ("nothing stores to it", None)
        )
    if load and load.cell:
        return f"{cell_text(load.cell)} {_at(load)} reads {_source(origin)}", load.op
    if user:
        return f"{_run(user)} takes {_source(origin)}", user.op
    return f"it is {_source(origin)}", origin.maker


def _computing(origin: Origin, value: str) -> tuple[str, Op | None]:
    maker = origin.maker
    if maker is None or origin.making is not Making.COMPUTED:
        return _reading(origin)
    if origin.store and origin.is_final:
        return f"it is stored {_at(origin.store)}, from {op_text(maker)}", maker
    if origin.user:
        return f"{_run(origin.user)} takes {value} from {op_text(maker)}", maker
    return f"it comes from {op_text(maker)}", maker


def _parting(headline: str, parting: Parting) -> Wording:
    origins = parting.before, parting.after
    if parting.is_misread:
        (before, first), (after, second) = map(_reading, origins)
    else:
        values = _numbers(parting.before.value, parting.after.value)
        (before, first), (after, second) = map(_computing, origins, values)
    if before == after:  # Only the values tell the two apart.
        values = _numbers(parting.before.value, parting.after.value)
        return Wording(headline, (f"{after}: now {values[1]}, before {values[0]}",), first, second)
    return Wording(headline, (f"now, {after}", f"before, {before}"), first, second)


def _stray_nest(headline: str, stray: StrayNest) -> Wording:
    details = tuple(
        f"{word}, {op_text(step.op)} is the first to leave other values, in {cell_text(step.cell)}"
        for word, step in (("now", stray.after), ("before", stray.before))
        if step and step.cell
    )
    first, second = (step.op if step else None for step in (stray.before, stray.after))
    return Wording(headline, details, first, second)


def _subject(subject: Cell | Step) -> str:
    if isinstance(subject, Step):
        return f"{code(subject.op.symbol or subject.op.name)} {_at(subject)} is passed"
    return f"{cell_text(subject)} {'is' if subject.subscripts is None else 'ends as'}"


def _other_value(witness: OtherValue) -> Wording:
    old, new = _numbers(*witness.values)
    parting = witness.parting
    if isinstance(parting, Parting) and parting.after.making is Making.UNDEFINED:
        new = "an undefined value"
    headline = f"{_subject(witness.subject)} {new}, not {old}"
    if isinstance(parting, Parting):
        return _parting(headline, parting)
    return _stray_nest(headline, parting) if parting else Wording(headline)


def _other_sizes(witness: OtherSizes) -> Wording:
    old, new = map(_shape, witness.sizes)
    place = witness.subject.op if isinstance(witness.subject, Step) else None
    return Wording(f"{_subject(witness.subject)} a memref of {new}, not of {old}", after=place)


def _is_assertion(step: Step | None) -> bool:
    return step is not None and has_trait(step.op, Trait.ASSERTS)


def _ending(step: Step | None) -> str:
    if step is None:
        return "the function returns"
    if _is_assertion(step):
        return f"{_run(step)} fails"
    return f"{code(step.op.symbol or step.op.name)} is called {_at(step)}"


def _other_event(witness: OtherEvent) -> Wording:
    steps = witness.before, witness.after
    first, second = (step.op if step else None for step in steps)
    if any(map(_is_assertion, steps)):
        count = witness.number - 1
        start = f"after {count} outside call{'s' * (count > 1)}, " if count else ""
        headline, before = start + _ending(witness.after), _ending(witness.before)
    else:
        old, new = (
            f"is to {code(step.op.symbol or step.op.name)} {_at(step)}" if step else "is never made"
            for step in steps
        )
        headline, before = f"outside call number {witness.number} {new}", f"it {old}"
    return Wording(headline, (f"before, {before}",), first, second)


def fault_text(fault: Fault) -> str:
    step, cell = fault.step, fault.step.cell
    if fault.misuse is Misuse.OUT_OF_BOUNDS and cell:
        bounds = f"out of bounds for a memref of {_shape(fault.sizes)}"
        return f"{_run(step)} touches {cell_text(cell)}, {bounds}"
    return f"{_run(step)} {_FAULTS[fault.misuse].format(code(cell.name) if cell else '')}"


def _fault(fault: Fault) -> Wording:
    headline = f"{fault_text(fault)}, where the first version is sound"
    if (read := fault.unwritten_read) and read.cell:
        detail = f"earlier, {_run(read)} reads {cell_text(read.cell)} where nothing has written it"
        return Wording(headline, (detail,), after=read.op)
    return Wording(headline, after=fault.step.op)


def _header(op: Op) -> str:
    """Returns the op's text up to its first region, on one line."""
    return " ".join(without_comments(op.scope.document.text[slice(*op.header_spans()[0])]).split())


def _excerpts(old: str, new: str) -> list[str]:
    """Shortens two texts to the part in which they first differ."""
    common = 0 if old == new else common_length(old, new)
    is_hidden = max(len(old), len(new)) > _MAX_QUOTE and common > _MAX_QUOTE - _AFTER_CHANGE
    start = common - _MAX_QUOTE // 2 if is_hidden else 0
    texts = [("…" if start else "") + text[start:] for text in (old, new)]
    return [text if len(text) <= _MAX_QUOTE else text[: _MAX_QUOTE - 1] + "…" for text in texts]


def _alias_definition(op: Op, alias: str) -> Span:
    unit = op.scope.section.body.definitions[alias][0]
    return Span(unit.start, unit.end)


def _changed_alias(change: ChangedOp, alias: str) -> Wording:
    first, second = (_alias_definition(op, alias) for op in (change.before, change.after))
    old, new = change.before.scope.document, change.after.scope.document
    line = new.lines.line_of(second.start) + 1
    was, now = _excerpts(old.text[slice(*first)], new.text[slice(*second)])
    headline = f"line {line}, which {line_link(change.after)} uses, is now: {code(now)}"
    return Wording(headline, (f"it was: {code(was)}",), first, second)


def _change(change: ChangedOp) -> Wording:
    if change.alias:
        return _changed_alias(change, change.alias)
    old, new, details = _header(change.before), _header(change.after), []
    if change.is_new or change.is_gone:
        old, new = _excerpts(old, old)[0], _excerpts(new, new)[0]
    else:
        old, new = _excerpts(old, new)
    if change.is_new:
        headline = f"{line_link(change.after)} is new: {code(new)}"
    elif change.is_gone:
        headline = f"{line_link(change.before)} of the first version is gone: {code(old)}"
    elif change.is_moved:
        headline = (
            f"{line_link(change.after)} has moved from {line_link(change.before)}: {code(new)}"
        )
    elif old == new:
        headline = f"{op_text(change.after)} has other types, or takes other values"
    else:
        headline = f"{line_link(change.after)} is now: {code(new)}"
        details.append(f"{line_link(change.before)} was: {code(old)}")
    return Wording(headline, tuple(details), change.before, change.after)


def _circumstances(outcome: Different) -> str:
    parts = [f"with {assignments(outcome.arguments)}"] if outcome.arguments else []
    if outcome.shared:
        parts.append(f"if {' and '.join(map(code, outcome.shared))} are one memref")
    if outcome.inputs.is_padded:
        parts.append(f"if the offsets and strides that are {code('?')} leave gaps")
    if outcome.inputs.callees_write:
        parts.append("if outside functions write the memory that they can reach")
    if outcome.racing_loop:
        parts.append(f"if the parallel loop at {line_link(outcome.racing_loop)} runs backwards")
    if outcome.elided_global:
        parts.append("with the same made-up values for elided globals")
    return "".join(f"{part}, " for part in parts)


def wording_of(outcome: Different) -> Wording:
    witness = outcome.witness
    if isinstance(witness, OtherValue):
        wording = _other_value(witness)
    elif isinstance(witness, OtherSizes):
        wording = _other_sizes(witness)
    elif isinstance(witness, OtherEvent):
        wording = _other_event(witness)
    else:
        wording = _fault(witness)
    wording = replace(wording, headline=_circumstances(outcome) + wording.headline)
    if outcome.change is None:
        return wording
    change = _change(outcome.change)
    # The text says it all of the only change, and of one that itself computes the other value.
    is_evident = (wording.before, wording.after) == (change.before, change.after)
    parting = witness.parting if isinstance(witness, OtherValue) else None
    is_computed = isinstance(parting, Parting) and not parting.is_misread
    is_alone = outcome.change.is_only and not outcome.change.is_moved
    is_plain = (is_evident and is_computed) or (is_alone and parting is not None)
    traced = () if is_plain or isinstance(parting, StrayNest) else wording.details
    details = (change.headline, *change.details, *traced)
    return Wording(wording.headline, details, change.before, change.after)
