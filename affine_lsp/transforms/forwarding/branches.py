"""Finds loads of a cell that every arm of a branch stores to, and makes the branch yield it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from affine_lsp.editing.era import era_of
from affine_lsp.editing.loops import form_of
from affine_lsp.editing.names import Namer
from affine_lsp.editing.whitespace import insertion_after
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.aliasing import may_alias
from affine_lsp.ir.memory.assumptions import Assumptions
from affine_lsp.ir.memory.domains import domain_of, is_transparent
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Block, Condition, Op, Switch, Value
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.function.flows import MAX_FOLLOWED
from affine_lsp.polyhedral.function.precedence import may_precede
from affine_lsp.syntax.lexemes import COMMENT
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.syntax.tree import names_in
from affine_lsp.transforms.forwarding.loads import (
    assumed_since,
    earlier_in_frame,
    moves_same_cells,
    write_since,
)

_FIRST_LABEL = re.compile(rf"(?:\s|{COMMENT})*(?:case\b[^{{]*|default\b[^{{]*)\Z")


@dataclass(frozen=True, slots=True)
class StoringArms:
    """It holds a branch, and what last writes the cell in each of its arms."""

    branch: Op
    sources: tuple[Access | StoringArms, ...]

    def stores(self) -> Iterator[Access]:
        for source in self.sources:
            yield from source.stores() if isinstance(source, StoringArms) else [source]


@dataclass(frozen=True, slots=True)
class BranchValue:
    load: Access
    arms: StoringArms
    assumptions: Assumptions

    @property
    def span(self) -> Span:
        return Span(self.arms.branch.start, self.load.op.end)


def _can_yield(branch: Op) -> bool:
    """Tells whether one of the arms always runs, and a result can be added to the op's text."""
    if not has_trait(branch, Trait.CONDITIONAL) or not is_transparent(branch):
        return False
    lasts = (block.terminator for block in branch.blocks())
    return (
        (len(branch.regions) == 2 or isinstance(branch.data, Switch))
        and len(branch.results) == len(branch.result_types)
        and not any(op and op.is_generic and has_trait(op, Trait.YIELD) for op in lasts)
        and not branch.is_generic
        and not era_of(branch).is_before_2020
    )


def _arms(branch: Op, load: Access, writes: Sequence[Access]) -> StoringArms | None:
    """Sorts `writes` into the arms. They are all that may reach the load's cell, in their order."""
    if not _can_yield(branch):
        return None
    sources: list[Access | StoringArms] = []
    for block in branch.blocks():
        own = [write for write in writes if write.op.ancestor_in(block)]
        last = own[-1].op.ancestor_in(block) if own else None
        if last and last is own[-1].op and moves_same_cells(own[-1], load):
            sources.append(own[-1])
        elif last and (inner := _arms(last, load, own)):
            sources.append(inner)
        else:
            return None
    return StoringArms(branch, tuple(sources))


def _nearest_branch(load: Access) -> Op | None:
    """Returns the branch that dominates the load and holds the nearest store to its cell."""
    for access in islice(earlier_in_frame(load), MAX_FOLLOWED):
        parent = access.op.parent if access.writes else None
        if parent and has_trait(parent, Trait.CONDITIONAL) and moves_same_cells(access, load):
            for op in access.op.ancestors():
                if op.contains(load.op) or not has_trait(op, Trait.CONDITIONAL):
                    return None
                if load.op.ancestor_in(op.block):
                    return op
    return None


def branch_value(load: Access) -> BranchValue | None:
    branch = _nearest_branch(load)
    if branch is None or has_problems(branch):
        return None
    outer = len(domain_of(branch).levels)
    writes = [
        write
        for write in accesses_in(branch)
        if write.writes and may_alias(write.buffer, load.buffer) and may_precede(write, load, outer)
    ]
    arms = _arms(branch, load, writes)
    if arms is None or write_since(branch, load):
        return None
    return BranchValue(load, arms, assumed_since(branch, load))


def _header_splices(branch: Op, name: str, kind: str) -> Iterator[Splice]:
    document = branch.scope.document
    if branch.results:
        equals = document.text.rindex("=", branch.start, branch.name_span.start)
        names_end = branch.start + len(document.text[branch.start : equals].rstrip())
        yield Splice(names_end, names_end, f", {name}")
    else:
        yield Splice(branch.start, branch.start, f"{name} = ")
    opening = document.statement_of(branch).regions[0].start
    if isinstance(branch.data, Switch):
        label = _FIRST_LABEL.search(document.text, branch.uses[0].span.end, opening)
        assert label
        yield Splice(label.start(), label.start(), f", {kind}" if branch.results else f" -> {kind}")
        return
    form = form_of(branch)
    if outputs := form.root.optional("outputs"):
        types = [form.text(node) for node in outputs.all("type")]
        yield Splice(*form.span(outputs), f"({', '.join([*types, kind])})")
    else:
        tokens = form.tokens
        end = tokens.ends[tokens.starts.index(opening) - 1]
        yield Splice(end, end, f" -> ({kind})")


def _yield_splices(block: Block, value: str, kind: str) -> Iterator[Splice]:
    last, branch = block.terminator, block.parent
    assert last and branch
    if not has_trait(last, Trait.YIELD):
        word = "affine.yield" if isinstance(branch.data, Condition) else "scf.yield"
        yield insertion_after(last.scope.document.text, last.span, [f"{word} {value} : {kind}"])
        return
    form = form_of(last)
    if last.uses:
        values_end, types_end = last.uses[-1].span.end, form.span(form.root.all("type")[-1]).end
        yield Splice(values_end, values_end, f", {value}")
        yield Splice(types_end, types_end, f", {kind}")
    else:
        attributes = form.root.optional("attributes")
        end = form.span(attributes).end if attributes else last.name_span.end
        yield Splice(end, end, f" {value} : {kind}")


def result_name(found: BranchValue, namer: Namer) -> str:
    """Returns the load's own name, unless that would then clash with another value's."""
    op, branch = found.load.op, found.arms.branch
    name = op.results[0].name
    is_taken = name in names_in(op.scope.document.text[branch.start : op.start])
    return name if op.block is branch.block and not is_taken else namer.fresh(name)


def yielding(
    arms: StoringArms, name: str, kind: str, namer: Namer, renamed: Mapping[Value, str]
) -> Iterator[Splice]:
    """Gives the branch one more result: the value that each arm stores."""
    yield from _header_splices(arms.branch, name, kind)
    for block, source in zip(arms.branch.blocks(), arms.sources):
        if isinstance(source, StoringArms):
            value = namer.fresh(name)
            yield from yielding(source, value, kind, namer, renamed)
        else:
            stored = source.op.uses[0].value
            value = renamed.get(stored, stored.spelling)
        yield from _yield_splices(block, value, kind)
