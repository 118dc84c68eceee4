"""Words what the hover of a memref says about its layout."""

from affine_lsp.features.layouts import buffers
from affine_lsp.features.layouts.reasons import chain, obstacle, why
from affine_lsp.features.wording.prose import code, strong
from affine_lsp.ir.ops import Value
from affine_lsp.ir.types import MemRef
from affine_lsp.transforms.normalization.slots import slot_of
from affine_lsp.transforms.normalization.verdicts import verdict_of


def layout_lines(value: Value) -> list[str]:
    kind, slot = value.type, slot_of(value)
    if isinstance(kind, MemRef) and isinstance(kind.layout, str):
        return [
            f"{strong('Cannot be normalized')}: the layout {code(kind.layout)} is not understood"
        ]
    verdict = verdict_of(slot) if slot else None
    if slot is None or verdict is None:
        return []
    group = verdict.group
    if not group.is_normalizable:
        lines = [f"{strong('Cannot be normalized')}: {obstacle(verdict, slot)}"]
        if not group.fault:
            blocker = chain(verdict, slot)[1]
            lines.append(f"- {code(blocker.op.name)}: {why(blocker, group)}")
        return lines
    facts = [
        buffers.mapping(group, slot),
        buffers.padding(group, slot) or "any padding depends on sizes known at run time",
        *buffers.assumptions([verdict]),
        buffers.interface_change(verdict.interfaces),
    ]
    shapes = f"{code(group.kinds[slot].text)} becomes {buffers.new_type(group, slot)}"
    bullets = "\n".join(f"- {fact}" for fact in facts if fact)
    return [f"{strong('Can be normalized')}: {shapes}", bullets]
