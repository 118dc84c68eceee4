"""Builds the lines of a recipe that cut a long function into stretches, and join them again.

@model cut=1-36              # The steps below are for nests 1 to 36, as a function of their own.
@model/%i:2 fuse=%i
@model cut=37-67,68-98       # These two differ only in names. The steps use those of the first.
@model/%i:5 tile=8,8
@model join
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.excerpts.cutting import nests_of
from affine_lsp.features.excerpts.editing import put_back
from affine_lsp.features.excerpts.excerpt import Excerpt
from affine_lsp.features.excerpts.functions import can_have_stretches
from affine_lsp.features.excerpts.renaming import pattern_of
from affine_lsp.features.excerpts.results import result_of
from affine_lsp.features.excerpts.stretches import stretch_excerpts
from affine_lsp.ir.document import editable
from affine_lsp.ir.ops import Op

_RANGE = re.compile(r"\s*([1-9][0-9]{0,8})\s*-\s*([1-9][0-9]{0,8})\s*")


@dataclass(frozen=True, slots=True)
class Cut:
    stretches: tuple[range, ...]  # Each has the numbers of its nests, from 0.

    def __str__(self) -> str:
        return "cut=" + ",".join(map(_spelled, self.stretches))


@dataclass(frozen=True, slots=True)
class Join:
    def __str__(self) -> str:
        return "join"


def _spelled(nests: range) -> str:
    return f"{nests.start + 1}-{nests.stop}"


def parse_stretch_line(text: str) -> Cut | Join | None:
    """Returns None for an ordinary step. Raises ValueError."""
    name, _, value = text.partition("=")
    if name.strip() != "cut":
        return Join() if text == "join" else None
    found = [_RANGE.fullmatch(part) for part in value.split(",")]
    stretches = tuple(range(int(each[1]) - 1, int(each[2])) for each in found if each)
    if len(stretches) < len(found) or not all(stretches):
        raise ValueError("`cut` takes ranges of a function's nests, such as `cut=1-36,37-72`")
    return Cut(stretches)


def _excerpts(function: Op, cuts: Sequence[Cut]) -> dict[range, Excerpt]:
    wanted = sorted((nests for cut in cuts for nests in cut.stretches), key=lambda each: each.start)
    for first, second in pairwise(wanted):
        if second.start < first.stop:
            raise EditRefused(f"nests {_spelled(first)} and {_spelled(second)} overlap")
    if wanted[-1].stop > (count := len(nests_of(function))):
        raise EditRefused(f"{function.symbol} has no nest {wanted[-1].stop}; it has {count}")
    found = stretch_excerpts(function, wanted) if can_have_stretches(function) else []
    excerpts = {excerpt.nests: excerpt for excerpt in found}
    if missing := next((nests for nests in wanted if nests not in excerpts), None):
        raise EditRefused(f"nests {_spelled(missing)} cannot be edited apart from their function")
    return excerpts


def edit_stretches(function: Op, jobs: Sequence[tuple[Cut, Callable[..., bool]]]) -> None:
    """Runs each job on the first stretch of its cut, for them all. Raises `EditRefused`."""
    excerpts, models = _excerpts(function, [cut for cut, _ in jobs]), dict[Excerpt, Excerpt]()
    for cut, _ in jobs:
        model, *others = (excerpts[nests] for nests in cut.stretches)
        if unlike := next((e for e in others if pattern_of(e) != pattern_of(model)), None):
            both = f"{_spelled(model.nests)} and {_spelled(unlike.nests)}"
            raise EditRefused(f"nests {both} differ in more than their names")
        models |= dict.fromkeys((model, *others), model)
    firsts = ((excerpts[cut.stretches[0]], job) for cut, job in jobs)
    results = {model: result_of(job, model, None) for model, job in firsts}
    in_order = {excerpt: models[excerpt] for excerpt in excerpts.values()}
    if len(put_back(editable(function.scope.document), in_order, results)) < len(models):
        raise EditRefused("the steps change code outside their stretch")
