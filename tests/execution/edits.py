"""What the judge is given: a program's rewritten versions, whoever made them."""

import re
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Edit:
    title: str
    # None when the rewriter failed; `failure` then says how.
    after: str | None
    failure: str = ""
    # Whether it must also hold when the arguments overlap.
    allows_aliasing: bool = False
    # Whether it is the whole of a default run, such as `fix`, rather than one action.
    is_default_run: bool = False

    @property
    def kind(self) -> str:
        """The words of the title before the first that names a value or a place."""
        return " ".join(re.split(r"[%@\d(,:=]| at | with ", self.title)[0].split()[:4])


Rewriter = Callable[[str], list[Edit]]
