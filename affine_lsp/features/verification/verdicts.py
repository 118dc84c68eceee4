"""Describes what `verify` says of one function."""

from dataclasses import dataclass
from typing import Literal

from affine_lsp.syntax.spans import Span

Answer = Literal["equivalent", "different", "unknown"]


@dataclass(frozen=True, slots=True)
class Verdict:
    """Its message is plain text. In a dump, both places are in the dump."""

    function: str  # The name has no `@`.
    verdict: Answer
    message: str
    before: Span | None = None
    after: Span | None = None
    pass_name: str | None = None
    is_about_signature: bool = False  # The bodies were not compared, since the types differ.


class CannotVerify(Exception):
    """There is nothing sound to compare with. The place, if any, is in the first text."""

    def __init__(self, message: str, span: Span | None = None) -> None:
        super().__init__(message)
        self.span = span
