"""Keeps the attributes and the location of an `affine.if` that a schedule has dissolved.

A schedule may run the statements of a branch without the branch, and leave the condition to the new
bounds and guards. If a new guard tests it, that guard takes the annotations. If the bounds alone
imply it, the condition is written once more, only to carry them.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from affine_lsp.editing.annotations import Annotations, annotations_of
from affine_lsp.ir.affine import Atom
from affine_lsp.ir.memory.domains import Constraint
from affine_lsp.ir.ops import Condition
from affine_lsp.polyhedral.generation.codegen import Code, Emit, EmitBranch, For, If, walk_code
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.polyhedral.scop import Branch

_Constraints = tuple[Constraint, ...]


@dataclass(frozen=True, eq=False)
class AnnotatedIf(If):
    """Describes a guard that stands for one of the user's `affine.if`s."""

    annotations: Annotations


def _atoms(constraints: _Constraints) -> set[Atom]:
    return {atom for expr, _ in constraints for atom in expr.variables()}


@dataclass(frozen=True)
class _Restorer:
    """Puts one branch back into generated code."""

    branch: Branch
    constraints: _Constraints
    numbers: Collection[int]  # These nodes are in its first arm, at any depth.
    annotations: Annotations

    def _condition(self, item: Code) -> _Constraints | None:
        """Returns the branch's condition over the new counters, if it holds for all of the item."""
        found = set[_Constraints]()
        for inner in walk_code([item]):
            if isinstance(inner, EmitBranch) and inner.place.branch is self.branch:
                return None
            if isinstance(inner, Emit):
                if inner.place.run.nodes[0] not in self.numbers:
                    return None
                binding = inner.place.binding
                found.add(
                    tuple(
                        (expr.substitute(binding.get).substitute(inner.fixed.get), is_equality)
                        for expr, is_equality in self.constraints
                    )
                )
        return found.pop() if len(found) == 1 else None

    def _tests_condition(self, item: Code) -> bool:
        """Tells whether the item is a new guard that does the work of the branch."""
        condition = self._condition(item)
        if type(item) is not If or condition is None:
            return False
        return not _atoms(item.constraints).isdisjoint(_atoms(condition))

    def _condition_to_add(self, item: Code, known: set[Atom]) -> _Constraints | None:
        """Returns the branch's condition if a guard for it has to be put around the item."""
        condition = self._condition(item)
        if condition is None or any(map(self._tests_condition, walk_code([item]))):
            return None
        atoms = _atoms(condition)
        return condition if atoms and atoms <= known else None

    def _inside(self, item: Code, known: set[Atom]) -> Code:
        if isinstance(item, For):
            return replace(item, body=self.block(item.body, known | {item.place.band.counter}))
        if isinstance(item, If) and self._tests_condition(item):
            return AnnotatedIf(item.constraints, item.body, self.annotations)
        if isinstance(item, If):
            return replace(item, body=self.block(item.body, known))
        if isinstance(item, EmitBranch) and item.place.branch is not self.branch:
            return replace(item, arms=tuple(self.block(arm, known) for arm in item.arms))
        return item

    def block(self, code: Sequence[Code], known: set[Atom]) -> tuple[Code, ...]:
        """Returns the code with the branch in it. A guard here may test the `known` atoms."""
        restored: list[Code] = []
        for condition, items in groupby(code, lambda item: self._condition_to_add(item, known)):
            if condition:
                restored.append(AnnotatedIf(condition, tuple(items), self.annotations))
            else:
                restored += (self._inside(item, known) for item in items)
        return tuple(restored)


def with_annotated_branches(region: ScopRegion, code: tuple[Code, ...]) -> tuple[Code, ...]:
    """Returns the code with a guard for each dissolved `affine.if` that has annotations."""
    scop = region.scop
    for branch in (node for node in scop.nodes if isinstance(node, Branch)):
        op = region.ops[branch.number]
        if branch.conditions and isinstance(op.data, Condition) and (found := annotations_of(op)):
            numbers = {node.number for node in scop.nodes_in(branch.arms[0])}
            (constraints,) = branch.conditions[0]
            code = _Restorer(branch, constraints, numbers, found).block(code, set(region.names))
    return code
