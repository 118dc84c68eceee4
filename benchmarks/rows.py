"""A row holds one measure and its target."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """The target is a ratio to the peer, or an amount, or absent where none is set."""

    measure: str
    unit: str
    ours: float
    peer: float | None = None
    max_ratio: float | None = None
    max_amount: float | None = None
    note: str = ""

    @property
    def ratio(self) -> float | None:
        return self.ours / self.peer if self.peer else None

    @property
    def is_met(self) -> bool | None:
        if self.max_amount is not None:
            return self.ours < self.max_amount
        if self.max_ratio is not None and self.ratio is not None:
            return self.ratio <= self.max_ratio
        return None


def _amount(value: float | None, unit: str) -> str:
    if value is None:
        return "-"
    if unit == "s":
        return f"{value * 1000:.3g} ms" if value < 1 else f"{value:.2f} s"
    return f"{value:.0f} {unit}"


def _cells(row: Row, has_targets: bool) -> list[str]:
    target = f"{row.max_ratio:g} x" if row.max_ratio else "-"
    if row.max_amount is not None:
        target = f"under {_amount(row.max_amount, row.unit)}"
    verdict = [target, {True: "met", False: "MISSED", None: "-"}[row.is_met]]
    ratio = "-" if row.ratio is None else f"{row.ratio:.2f} x"
    amounts = [_amount(row.ours, row.unit), _amount(row.peer, row.unit), ratio]
    return [row.measure, *amounts, *verdict * has_targets, row.note]


def table(rows: Sequence[Row], has_targets: bool, statistic: str = "medians") -> str:
    """Lays the rows out in Markdown."""
    verdict = ["Target", "Result"] * has_targets
    heading = [f"Measure ({statistic})", "affine-lsp", "Against", "Ratio", *verdict, "Note"]
    body = [_cells(row, has_targets) for row in rows]
    widths = [max(map(len, column)) for column in zip(heading, *body)]
    lines = [heading, ["-" * width for width in widths], *body]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)
