"""Defines how a command lends its cores to work that falls into independent items."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

# It is like `map`, and keeps the order, but may work in forks of this process. So only the results
# have to be picklable, and the work must change nothing that its caller needs.
Spread = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]
