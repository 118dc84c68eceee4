"""Says what keeps a layout from being normalized, and how the buffer gets there."""

from affine_lsp.features.layouts.blocking import OPAQUE, listing_would_help
from affine_lsp.features.layouts.buffers import index_text, name_of
from affine_lsp.features.wording.prose import code, line_link
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import MemRef
from affine_lsp.settings import FILE_NAME
from affine_lsp.transforms.normalization.downstream import is_listed
from affine_lsp.transforms.normalization.group import Blocker, Group, GroupEdge, Reason
from affine_lsp.transforms.normalization.initializers import MAX_ELEMENTS
from affine_lsp.transforms.normalization.shapes import Defect, LayoutFault, is_linear
from affine_lsp.transforms.normalization.slots import CASTS, Side, Slot
from affine_lsp.transforms.normalization.verdicts import LayoutVerdict

_MAX_STEPS = 6
_CANNOT_FOLLOW = "it depends on the shape, and cannot be rewritten for the new one"
# Why the op is in the way.
_CAUSES = {
    Reason.ERROR: "that code has an error, which has to be fixed first",
    Reason.UNKNOWN_USER: _CANNOT_FOLLOW,
    Reason.UNKNOWN_MAKER: "it decides the layout of what it produces",
    Reason.SUBSCRIPTED: "its subscripts cannot be rewritten",
    Reason.SPELLED_OTHERWISE: "it spells the layout in another way than the buffer's definition",
    Reason.KEPT_SIGNATURE: "code in other files may rely on its type",
    Reason.STORED: "the layout is part of the element type of another memref",
    Reason.NAMES_SYMBOL: "it may rely on the type as it is; only calls can be rewritten",
    Reason.CAST_LAYOUT: "its two sides have different layouts",
    Reason.CAST_SHAPE: "the dynamic side is rounded up to whole tiles, and the static side is not",
    Reason.RAW_ORDER: "it works on addresses, which MLIR defines only for strided layouts",
    Reason.DYNAMIC_VIEW: "its offset, sizes and strides are not all constants",
    Reason.SIZE_LOST: (
        "the new shape would not show that size, and no value here holds it; "
        "pass the size along as an index"
    ),
    Reason.AXIS_VARIES: "its axis is not constant, so its result would no longer be a valid symbol",
    Reason.SYMBOL_LOST: "the value of the layout's symbol cannot be used in a subscript here",
    Reason.LANES_PART: "{} and {} can be in one vector, but the layout puts them apart",
    Reason.LANES_UNKNOWN: "it could not be shown that the vector would hold the same elements",
    Reason.INITIALIZER: (
        f"only a dense list of scalars, up to {MAX_ELEMENTS:,} with padding, can be rearranged"
    ),
}
# What it does with the buffer, where that is more than using it.
_ACTIONS = {
    Reason.UNKNOWN_MAKER: "produces {}",
    Reason.DYNAMIC_VIEW: "produces {}",
    Reason.STORED: "stores {} in memory",
    Reason.CAST_LAYOUT: "casts {} between two layouts",
    Reason.CAST_SHAPE: "casts {} between static and dynamic sizes",
    Reason.RAW_ORDER: "reinterprets {}",
    Reason.SIZE_LOST: "asks {} for a size that would be lost",
    Reason.AXIS_VARIES: "measures {} along an axis that varies",
    Reason.SYMBOL_LOST: "accesses {} where the layout's symbol is not at hand",
    Reason.LANES_UNKNOWN: "accesses {} with a vector that may be split",
    Reason.LANES_PART: "accesses {} with a vector that would be split",
    Reason.INITIALIZER: "gives {} values that cannot be rearranged",
}


def fault_text(fault: LayoutFault) -> str:
    indices, place = list(map(index_text, fault.indices)), index_text(fault.place)
    if fault.defect is Defect.NEGATIVE:
        return f"its layout sends {indices[0]} to {place}, and a subscript cannot be negative"
    if fault.defect is Defect.OVERLAP:
        return f"its layout is not one-to-one: {indices[0]} and {indices[1]} both go to {place}"
    if fault.defect is Defect.NOT_AFFINE:
        return "its layout multiplies or divides by a run-time value, so it may not be one-to-one"
    if fault.defect is Defect.TOO_HARD:
        return "its layout is too intricate to check within isl's budget"
    return "its layout depends on run-time values, which are not at hand wherever it is used"


def action_on(blocker: Blocker, buffer: str) -> str:
    """Returns a phrase such as `uses %buf`."""
    if blocker.reason is Reason.NAMES_SYMBOL:
        return f"refers to {code(blocker.slot.op.symbol)}"
    return _ACTIONS.get(blocker.reason, "uses {}").format(buffer)


def why(blocker: Blocker, group: Group) -> str:
    op, reason = blocker.op, blocker.reason
    if reason is Reason.INITIALIZER and _is_strided(group.kinds[blocker.slot]):
        return "with a strided layout, MLIR does not say which element each value belongs to"
    if reason in OPAQUE and op.opacity:
        return f"it {op.opacity.reason}"
    if reason in OPAQUE and is_listed(op):
        return "its block arguments may stand for the buffer, and cannot be rewritten"
    if listing_would_help(blocker):
        setting = code(f'normalizable-ops = ["{op.name}"]')
        return f"if it takes any layout unchanged, add {setting} to {code(FILE_NAME)}"
    return _CAUSES[reason].format(*map(index_text, blocker.cells))


def _is_strided(kind: MemRef) -> bool:
    return kind.layout_map is not None and is_linear(kind.layout_map)


def _step(source: Slot, edge: GroupEdge) -> str:
    op, target = edge.op, edge.target
    if effect_of(op) is Effect.CALL:
        if target.side is Side.INPUT or source.side is Side.INPUT:
            callee = code(op.symbol)
            return (
                f"is passed to {callee}" if edge.is_forward else f"also receives {name_of(target)}"
            )
        return f"becomes {name_of(target)}" if edge.is_forward else f"comes from {code(op.symbol)}"
    if not edge.is_forward:
        return f"can also be {name_of(target)}"
    if has_trait(op, Trait.RETURN):
        return f"is returned by {code(target.op.symbol)}"
    if op.name in CASTS:
        return f"is cast to {name_of(target)}"
    if is_listed(op):
        return f"shares its type with {name_of(target)}"
    return f"becomes {name_of(target)}"


def chain(verdict: LayoutVerdict, slot: Slot) -> tuple[list[tuple[Op, str, str]], Blocker, bool]:
    """Returns the steps to the nearest blocker, and whether their list is cut.

    Each is an op, a subject and a verb.
    """
    routes, steps = verdict.to_blocker, list[tuple[Op, str, str]]()
    if slot not in routes:
        return [], verdict.group.blockers[0], True
    blocker = verdict.blocker_at[routes[slot].end]
    while (edge := routes[slot].step) and len(steps) < _MAX_STEPS:
        steps.append((edge.op, name_of(slot), _step(slot, edge)))
        slot = edge.target
    return steps, blocker, edge is not None


def obstacle(verdict: LayoutVerdict, slot: Slot) -> str:
    """Returns a phrase such as `it is passed to @pack (line 12), where my.op uses it (line 40)`."""
    if verdict.group.fault:
        return fault_text(verdict.group.fault)
    steps, blocker, is_cut = chain(verdict, slot)
    end = f"{code(blocker.op.name)} {action_on(blocker, 'it')} ({line_link(blocker.op)})"
    if blocker.reason is Reason.ERROR:
        end = f"the code around {line_link(blocker.op)} has an error"
    elif blocker.reason is Reason.KEPT_SIGNATURE:
        end = f"{code(blocker.op.symbol)} is defined elsewhere, so its type cannot change"
    if others := len(verdict.blockers_by_op) - 1:
        end += f"; {others} more {'ops are' if others > 1 else 'op is'} in the way"
    if not steps:
        return end
    way = ", then ".join(f"{verb} ({line_link(op)})" for op, _, verb in steps)
    is_inside = steps[-1][2].startswith("is passed") and not is_cut
    return f"it {way}, {'where' if is_inside else 'and further on' if is_cut else 'and'} {end}"
