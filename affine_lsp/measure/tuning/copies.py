"""Takes steps on a copy of a kernel that was cut out. The copy is timed, and never shown."""

from collections.abc import Callable
from dataclasses import replace

from affine_lsp.features.optimizing.account import Account
from affine_lsp.features.optimizing.trials import Trial, trial_on
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.ops import Op
from affine_lsp.measure.kernels import Kernel, functions_in, kernel_of
from affine_lsp.settings import Settings


def with_steps(
    kernel: Kernel, settings: Settings, take_steps: Callable[[Trial, Op], None]
) -> Kernel:
    """Offers each nest to `take_steps`. It returns the kernel itself if nothing changes."""
    copy = Document(kernel.document.text, replace(settings, assume_distinct_arguments=True))

    def function() -> Op:
        return next(op for op in functions_in(copy) if op.symbol == kernel.function.symbol)

    def nests() -> list[Op]:
        return list(filter(is_affine_loop, function().body.ops))

    for position in reversed(range(len(nests()))):
        nest = nests()[position]
        with trial_on(nest, Account()) as trial:
            take_steps(trial, nest)
            trial.keep()
    if copy.text == kernel.document.text:
        return kernel
    return replace(kernel_of(function(), copy), distinct=kernel.distinct)
