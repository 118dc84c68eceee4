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
_MAX_MISSES = 3
_log = logging.getLogger("affine_lsp")


@contextmanager
def guard(subject: str, op: Op) -> Iterator[None]:
    """Isolates an answer that nobody asked for by name, such as a hint. Findings use `isolated`."""
    try:
        yield
    except OutOfBudget:
        pass
    except Exception:
        _log_failure(subject, op)


def _log_failure(subject: str, op: Op) -> None:
    line = op.scope.document.lines.line_of(op.start) + 1
    _log.exception("internal error in %s at line %d", subject, line)


@dataclass(slots=True)
class Survey(Generic[Fact]):
    subject: str
    facts: list[tuple[Op, Fact]] = field(default_factory=list)
    limits: dict[Op, str] = field(default_factory=dict)

    def skips(self) -> list[Finding]:
        return [skipped(op, self.subject, limit) for op, limit in self.limits.items()]


def skipped(op: Op, subject: str, limit: str) -> Finding:
    return Finding("analysis-skipped", op.name_span, f"{subject} was skipped here: {limit}")


def isolated(subject: str, op: Op, find: Callable[[Op], list[Finding]]) -> list[Finding]:
    """Returns the findings on an op, or one that says which limit stopped the search for them."""
    try:
        return find(op)
    except OutOfBudget as error:
        return [skipped(op, subject, str(error))]
    except Exception:
        _log_failure(subject, op)
        return []


def survey(subject: str, ops: Iterable[Op], analyse: Callable[[Op], Fact | None]) -> Survey[Fact]:
    """Gives up on the other ops after a few limits, since each has used up a budget."""
    result: Survey[Fact] = Survey(subject)
    pending = iter(ops)
    for op in pending:
        try:
            if (fact := analyse(op)) is not None:
                result.facts.append((op, fact))
        except OutOfBudget as error:
            result.limits[op] = str(error)
        except Exception:
            _log_failure(subject, op)
        if len(result.limits) == _MAX_MISSES:
            if next(pending, None):
                result.limits[op] += "; the rest of this nest was skipped too"
            break
    return result
