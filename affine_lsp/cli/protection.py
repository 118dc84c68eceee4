"""Tells which files are records or test inputs, which a command must not rewrite unasked."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.cli.files import STDIN
from affine_lsp.syntax.dumps import is_dump

_RUN_LINE = re.compile(r"//[/!# \t]*RUN:")


@dataclass(frozen=True)
class Protection:
    """It knows the files that a person has named, by their real paths."""

    named_files: frozenset[str] = frozenset()

    @classmethod
    def unless_named(cls, paths: Sequence[str]) -> "Protection":
        return cls(frozenset(map(os.path.realpath, paths)))

    def reason_to_leave(self, path: str, text: str) -> str | None:
        """Returns why the file has to stay as it is, or None if it may be rewritten."""
        if path == STDIN:
            return None
        if is_dump(text):
            return "it is an IR dump, and was left as it is"
        if _RUN_LINE.search(text) and os.path.realpath(path) not in self.named_files:
            return "it is a lit test, and was left as it is; name it on the command line to edit it"
        return None
