"""Keeps a failure, or a limit, in one analysis from costing more than its own result."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from affine_lsp.features.results import Finding
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import OutOfBudget

Fact = TypeVar("Fact")
_log = logging.getLogger("affine_lsp")


@contextmanager
def guard(subject: str, op: Op) -> Iterator[None]:
    try:
        yield
    except OutOfBudget:
        pass  # `survey` is where users hear of it
    except Exception:
        line = op.scope.document.lines.line_of(op.start) + 1
        _log.exception("internal error in %s at line %d", subject, line)


@dataclass
class Survey(Generic[Fact]):
    subject: str
    facts: list[tuple[Op, Fact]] = field(default_factory=list)
    limits: dict[str, Op] = field(default_factory=dict)

    def skips(self) -> list[Finding]:
        return [skipped(op, self.subject, limit) for limit, op in self.limits.items()]


def skipped(op: Op, subject: str, limit: str) -> Finding:
    return Finding("analysis-skipped", op.name_span, f"{subject} was skipped here: {limit}")


def survey(subject: str, ops: Iterable[Op], analyse: Callable[[Op], Fact | None]) -> Survey[Fact]:
    """Gives up on a nest after two limits, since each has used up a budget."""
    result, misses = Survey[Fact](subject), 0
    for op in ops:
        with guard(subject, op):
            try:
                if (fact := analyse(op)) is not None:
                    result.facts.append((op, fact))
            except OutOfBudget as error:
                result.limits.setdefault(str(error), op)
                if (misses := misses + 1) == 2:
                    break
    return result
