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
    # The value of `assume-distinct-arguments` under which it was made. None is unset.
    distinct: bool | None = True
    # Whether it is the whole of a default run, such as `fix`, rather than one action.
    is_default_run: bool = False
    # `optimize`, or a step of `transform`. One that was refused has the reason in `refusal`, and
    # neither a result nor a failure.
    step: str = ""
    refusal: str = ""
    plan: frozenset[str] = frozenset()  # The names of the steps that `optimize` took.
    # The text that was edited, where that is the result of an earlier edit.
    before: str | None = None

    @property
    def allows_aliasing(self) -> bool:
        """Whether it must also hold for overlapping arguments that the text does not rule out."""
        return not self.distinct

    @property
    def kind(self) -> str:
        """The words of the title before the first that names a value or a place."""
        if self.step:
            return self.step
        return " ".join(re.split(r"[%@\d(,:=]| at | with ", self.title)[0].split()[:4])


Rewriter = Callable[[str], list[Edit]]
MODE_NAMES = {True: "assumed distinct", False: "may alias", None: "setting unset"}
