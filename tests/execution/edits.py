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
    # `optimize`, or a step of `transform`. One that was refused has the reason in `refusal`, and
    # neither a result nor a failure.
    step: str = ""
    refusal: str = ""
    # The text that was edited, where that is the result of an earlier edit.
    before: str | None = None

    @property
    def kind(self) -> str:
        """The words of the title before the first that names a value or a place."""
        if self.step:
            return self.step
        return " ".join(re.split(r"[%@\d(,:=]| at | with ", self.title)[0].split()[:4])


Rewriter = Callable[[str], list[Edit]]
