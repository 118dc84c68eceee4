"""Words the outcome of a comparison."""

from affine_lsp.equivalence.model.program import Misuse
from affine_lsp.equivalence.outcomes import (
    Cell,
    Different,
    Equivalent,
    Fault,
    Making,
    Origin,
    OtherCall,
    OtherValue,
    Outcome,
    Step,
    Unknown,
    Unmatched,
)
from affine_lsp.features.verification.verdicts import Verdict
from affine_lsp.features.wording.phrases import assignments, condition_text
from affine_lsp.features.wording.prose import code, line_link, plain
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Op

_MAX_CONDITION = 80
_Worded = tuple[str, Op | None, Op | None]  # a message, and its places before and after


def _numbers(first: float | None, second: float | None) -> tuple[str, str]:
    """With as few digits as tell them apart."""
    if isinstance(first, float) and isinstance(second, float):
        for digits in (6, 9):
            if (texts := (f"{first:.{digits}g}", f"{second:.{digits}g}"))[0] != texts[1]:
                return texts
    return repr(first), repr(second)


def _cell(cell: Cell) -> str:
    if cell.subscripts is None:
        return code(cell.name) if cell.name[0] in "%@" else cell.name
    return code(f"{cell.name}[{', '.join(map(str, cell.subscripts))}]")


def _at(step: Step) -> str:
    iteration = f" for {assignments(step.iteration)}" if step.iteration else ""
    return f"at {line_link(step.op)}{iteration}"


def _op(op: Op) -> str:
    return f"{code(op.name)} at {line_link(op)}"


def _run(step: Step) -> str:
    return f"{code(step.op.name)} {_at(step)}"


def _source(origin: Origin) -> str:
    if store := origin.store:
        verb = "stored" if effect_of(store.op) is not Effect.NONE else "handed on"
        copy = f", a copy of {_cell(origin.copied)}" if origin.copied else ""
        return f"the value {verb} {_at(store)}{copy}"
    if origin.making is Making.UNDEFINED:
        return "a cell that nothing has written"
    if origin.argument:
        return f"the argument {code(origin.argument)}"
    if origin.making is Making.INPUT:
        return "what it held on entry"
    return f"the result of {_op(origin.maker)}" if origin.maker else str(origin.value)


def _reading(origin: Origin) -> tuple[str, Op | None]:
    load, user = origin.load, origin.user
    if origin.is_final:
        store = origin.store
        return (
            (f"it holds {_source(origin)}", store.op) if store else ("nothing stores to it", None)
        )
    if load and load.cell:
        return f"{_cell(load.cell)} {_at(load)} reads {_source(origin)}", load.op
    if user:
        return f"{_run(user)} takes {_source(origin)}", user.op
    return f"it is {_source(origin)}", origin.maker


def _computing(origin: Origin, value: str) -> tuple[str, Op | None]:
    if origin.maker is None or origin.making is not Making.COMPUTED:
        return _reading(origin)
    if origin.store and origin.is_final:
        return f"it is stored {_at(origin.store)}, from {_op(origin.maker)}", origin.maker
    if origin.user:
        return (
            f"{_run(origin.user)} takes {value} from {_op(origin.maker)}",
            origin.maker,
        )
    return f"it comes from {_op(origin.maker)}", origin.maker


def _other_value(witness: OtherValue) -> _Worded:
    old, new = _numbers(*witness.values)
    if witness.after.making is Making.UNDEFINED:
        new = "an undefined value"
    if isinstance(subject := witness.subject, Step):
        head = f"{code(subject.op.symbol)} {_at(subject)} is passed {new}, not {old}"
    else:
        head = (
            f"{_cell(subject)} {'is' if subject.subscripts is None else 'ends as'} {new}, not {old}"
        )
    origins = witness.before, witness.after
    if witness.is_misread:
        (before, first), (after, second) = map(_reading, origins)
    else:
        values = _numbers(witness.before.value, witness.after.value)
        (before, first), (after, second) = map(_computing, origins, values)
    return f"{head}: {after}; before, {before}", first, second


def _is_assertion(step: Step | None) -> bool:
    return step is not None and has_trait(step.op, Trait.ASSERTS)


def _other_ending(witness: OtherCall) -> str:
    def event(step: Step | None) -> str:
        if step is None:
            return "the function returns"
        if _is_assertion(step):
            return f"{_run(step)} fails"
        return f"{code(step.op.symbol)} is called {_at(step)}"

    count = witness.number - 1
    start = f"after {count} outside call{'s' * (count > 1)}, " if count else ""
    return f"{start}{event(witness.after)}; before, {event(witness.before)}"


def _other_call(witness: OtherCall) -> _Worded:
    first, second = (step.op if step else None for step in (witness.before, witness.after))
    if _is_assertion(witness.before) or _is_assertion(witness.after):
        return _other_ending(witness), first, second
    before, after = (
        f"is to {code(step.op.symbol)} {_at(step)}" if step else "is never made"
        for step in (witness.before, witness.after)
    )
    return f"outside call number {witness.number} {after}; before, it {before}", first, second


def _fault(witness: Fault) -> _Worded:
    step = witness.step
    if witness.misuse is Misuse.ZERO_DIVISOR:
        return f"{_run(step)} divides by zero; before, nothing did at that point", None, step.op
    assert step.cell
    shape = "x".join(map(str, witness.sizes))
    what = f"touches {_cell(step.cell)}, out of bounds for a memref of {shape}"
    if witness.misuse is Misuse.AFTER_FREE:
        what = f"uses {code(step.cell.name)} after it is freed"
    elif effect_of(step.op) is Effect.COPY:
        what = f"does not fit {code(step.cell.name)}"
    return f"{_run(step)} {what}, where the first version is sound", None, step.op


def _different(outcome: Different) -> _Worded:
    witness = outcome.witness
    if isinstance(witness, OtherValue):
        message, before, after = _other_value(witness)
    else:
        message, before, after = (
            _fault(witness) if isinstance(witness, Fault) else _other_call(witness)
        )
    if outcome.racing_loop:
        message = (
            f"if the parallel loop at {line_link(outcome.racing_loop)} runs backwards, {message}"
        )
    if outcome.shared:
        message = f"if {' and '.join(map(code, outcome.shared))} are one memref, {message}"
    if outcome.arguments:
        message = f"with {assignments(outcome.arguments)}, {message}"
    return message, before, after


def _equivalent(outcome: Equivalent) -> str:
    if outcome.is_same_text:
        return "the same ops, apart from names and spacing"
    assumed = ["memref arguments overlap neither each other nor globals"]
    assumed *= outcome.assumes_distinct_arguments
    assumed += ["arithmetic on indices does not overflow"] * outcome.assumes_no_overflow
    if outcome.bounds is not None:
        condition = condition_text(outcome.bounds, ())
        is_readable = condition.startswith("when") and len(condition) <= _MAX_CONDITION
        detail = f" (it does {condition})" if is_readable else ""
        assumed.append(f"the first version stays in bounds{detail}")
    return "proven for all inputs" + f", assuming that {', and that '.join(assumed)}" * bool(
        assumed
    )


def _unmatched(outcome: Unmatched) -> str:
    message = f"there is no proof for {_cell(Cell(outcome.output))}"
    if outcome.before and outcome.after:
        before, after = _op(outcome.before), _op(outcome.after)
        message += f": {after} may not give what {before} gave before"
    elif outcome.after:
        message += f": {_op(outcome.after)} may give a value where an input was left before"
    elif outcome.before:
        message += f": an input may be left where {_op(outcome.before)} gave a value before"
    if outcome.limit:
        message += f". A run that could confirm it was given up, as {outcome.limit}"
        message += "; smaller sizes may decide it"
    else:
        message += ". No run on small inputs shows a difference"
    if outcome.barrier:
        message += f"; {_op(outcome.barrier)} may read and write any argument or global"
    return message


def _unknown(outcome: Unknown, after: Op) -> _Worded:
    op = outcome.op
    if op is None:
        return outcome.reason, None, None
    if op.scope.section is after.scope.section:
        return f"{_op(op)} {outcome.reason}", None, op
    return f"before, {_op(op)} {outcome.reason}", op, None


def verdict_of(name: str, outcome: Outcome, before: Op, after: Op) -> Verdict:
    """Where an outcome has no place in one version, that is the function's name."""
    if isinstance(outcome, Equivalent):
        return Verdict(name, "equivalent", plain(_equivalent(outcome)))
    if isinstance(outcome, Different):
        message, first, second = _different(outcome)
        spans = (first or before).name_span, (second or after).name_span
        return Verdict(name, "different", plain(message), *spans)
    if isinstance(outcome, Unmatched):
        message, first, second = _unmatched(outcome), outcome.before, outcome.after
    else:
        message, first, second = _unknown(outcome, after)
    places = (op.name_span if op else None for op in (first, second))
    return Verdict(name, "unknown", plain(message), next(places), next(places))
