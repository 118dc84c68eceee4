"""Defines the commands. Each imports what it needs when it runs, which keeps start-up short."""

import gc
import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import click

from affine_lsp.cli import terminal
from affine_lsp.cli.build_options import BuildFlags, build_options
from affine_lsp.cli.options import CommaSeparated, setting_options
from affine_lsp.cli.protection import Protection
from affine_lsp.cli.terminal import CannotPrint, CannotRun
from affine_lsp.runtime import tune_interpreter
from affine_lsp.settings import MAX_THREADS

_INTERRUPTED = 130
_paths = click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=str)
_jobs = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many processes to work in.  [default: one for each core]",
)
_skip_lit_tests = click.option(
    "--skip-lit-tests",
    is_flag=True,
    envvar="PRE_COMMIT",  # pre-commit sets it for every hook that it runs.
    help="Leave lit tests alone even where they are named, as a hook or a script should.",
)


def _protection(paths: tuple[str, ...], skip_lit_tests: bool) -> Protection:
    return Protection() if skip_lit_tests else Protection.unless_named(paths)


def _machine_threads(text: str) -> Callable[[Callable[..., int]], Callable[..., int]]:
    return click.option(
        "--threads",
        "machine_threads",
        type=click.IntRange(1, MAX_THREADS),
        metavar="N",
        help=f"{text}  [default: the setting machine.threads, or 1]",
    )


def _format(*choices: str) -> Callable[[Callable[..., int]], Callable[..., int]]:
    return click.option(
        "--format", "style", type=click.Choice(choices), default="text", show_default=True
    )


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="affine-lsp", message="%(prog)s %(version)s")
def program() -> None:
    """Check, explain and optimize MLIR's affine dialect.

    A PATH is a file, a folder (the .mlir files that git would track in it) or - for standard
    input.
    """


@program.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="Accepted; it is the default.")
@click.option(
    "--clientProcessId", "editor", type=int, metavar="PID", help="End when this process ends."
)
def serve(editor: int | None) -> int:
    """Run the language server on standard input and output."""
    from affine_lsp.server.launch import launch

    return launch(editor)


@program.command()
@_paths
@_format("text", "json", "sarif", "github")
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning", "information", "never"]),
    default="warning",
    show_default=True,
    help="Exit 1 on a finding at or above this severity.",
)
@_jobs
@setting_options
def check(paths: tuple[str, ...], style: str, fail_on: str, jobs: int | None, **flags: Any) -> int:
    """Report errors, and what can be fused, forwarded or normalized."""
    from affine_lsp.cli.check import run_check

    return run_check(paths, flags, style, fail_on, jobs)


@program.command()
@_paths
@click.option(
    "--only",
    type=CommaSeparated(),
    multiple=True,
    metavar="KINDS",
    help="Some of forward,fuse,normalize.  [default: all]",
)
@click.option("--diff", is_flag=True, help="Print the changes and write nothing.")
@_skip_lit_tests
@_jobs
@setting_options
def fix(
    paths: tuple[str, ...],
    only: tuple[list[str], ...],
    diff: bool,
    skip_lit_tests: bool,
    jobs: int | None,
    **flags: Any,
) -> int:
    """Apply the preferred fixes, in place, until none is left."""
    from affine_lsp.cli.fix import run_fix

    chosen = [kind for kinds in only for kind in kinds]
    if only and not chosen:  # An unset variable in a script would allow every kind of edit.
        raise CannotRun("--only needs at least one of forward, fuse, normalize")
    return run_fix(paths, flags, chosen, diff, jobs, _protection(paths, skip_lit_tests))


@program.command()
@click.argument("path")
@click.argument("loop", required=False)
@click.argument("step", required=False)
@click.option("--recipe", metavar="FILE", help="Apply all the steps of FILE, or none of them.")
@click.option("--diff", is_flag=True, help="Print the change and write nothing.")
@_machine_threads("Choose how loops fuse as `optimize --threads N` does.")
@setting_options
def transform(
    path: str, loop: str | None, step: str | None, recipe: str | None, diff: bool, **flags: Any
) -> int:
    """Apply one checked STEP to a LOOP, or a whole recipe, in place.

    LOOP is the line on which a loop or a load starts, or a path of names such as @gemm/%i/%k.
    Where sibling loops share a name, %i:2 is the second.

    \b
    STEP is one of: interchange, interchange=2,0,1, tile=32,32, distribute, skew=1, unroll=4,
    unroll=full, unroll-jam=4, peel, peel=first, peel=last, split=%k+1, shift=1, sink, sink=last,
    parallelize, vectorize=8, pack=%B, fuse=LOOP, hoist, carry, spill, forward, raise.
    """
    from affine_lsp.cli.transform import run_recipe, run_step

    if recipe is not None and loop is None:
        return run_recipe(path, recipe, flags, diff)
    if recipe is not None or loop is None or step is None:
        raise click.UsageError("transform takes either LOOP and STEP, or --recipe FILE")
    return run_step(path, loop, step, flags, diff)


@program.command(short_help="Pick and apply the checked steps that make the code faster.")
@_paths
@click.option("--diff", is_flag=True, help="Print the changes and write nothing.")
@click.option("--save-recipe", metavar="FILE", help="Write the steps to FILE, for `transform`.")
@click.option("--measure", is_flag=True, help="Build and time the best plans, with your LLVM.")
@_machine_threads("Make loops parallel, for that many cores.")
@build_options
@_skip_lit_tests
@_jobs
@setting_options
def optimize(
    paths: tuple[str, ...],
    diff: bool,
    save_recipe: str | None,
    measure: bool,
    skip_lit_tests: bool,
    jobs: int | None,
    **flags: Any,
) -> int:
    """Pick and apply, in place, the checked steps that make each nest faster.

    The steps and their reasons go to standard error. Results keep the same bits, unless
    `fastmath` flags let the compiler change them.
    """
    from affine_lsp.cli.optimize import run_optimize

    protection = _protection(paths, skip_lit_tests)
    build = BuildFlags.taken_from(flags)
    if not measure and (flag := build.first_given):
        raise CannotRun(f"{flag} says how kernels are timed, so it needs --measure")
    return run_optimize(
        paths, flags, diff, jobs, protection, save_recipe, build if measure else None
    )


@program.command(short_help="Build and time versions of a kernel, with your LLVM.")
@click.argument("paths", nargs=-1, required=True, metavar="PATH [OTHER...]")
@click.option("--function", metavar="NAME", help="What to time.  [default: the last public one]")
@_machine_threads("With more than one, run parallel loops through OpenMP and count wall time.")
@_format("text", "json")
@build_options
def bench(
    paths: tuple[str, ...],
    function: str | None,
    machine_threads: int | None,
    style: str,
    **flags: Any,
) -> int:
    """Build versions of a kernel with your LLVM, time them, and compare their results.

    It runs the files' code. Exits 1 if a version's results differ from those of the first.
    """
    from affine_lsp.cli.bench import run_bench

    return run_bench(paths, function, machine_threads, style, BuildFlags.taken_from(flags))


@program.command("format")
@_paths
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a file would change.")
@click.option("--diff", is_flag=True, help="Print the changes and write nothing.")
@_jobs
def format_files(paths: tuple[str, ...], check: bool, diff: bool, jobs: int | None) -> int:
    """Indent and space files as MLIR prints them, in place.

    Only white space changes, so names and comments stay.
    """
    from affine_lsp.cli.format import run_format

    return run_format(paths, check, diff, jobs)


@program.command()
@click.argument("subject", metavar="FILE:LINE[:COLUMN] | CODE")
@setting_options
def explain(subject: str, **flags: Any) -> int:
    """Print the hover at a place, or what a diagnostic code means."""
    from affine_lsp.cli.explain import run_explain

    return run_explain(subject, flags)


@program.command()
@click.argument("path")
@_format("text", "json", "dot")
@setting_options
def deps(path: str, style: str, **flags: Any) -> int:
    """Print every memory dependence, and which loops are parallel."""
    from affine_lsp.cli.deps import run_deps

    return run_deps(path, flags, style)


@program.command(short_help="Prove that two versions compute the same, or find a bad pass.")
@click.argument("first", metavar="BEFORE|DUMP|FOLDER")
@click.argument("second", metavar="[AFTER]", required=False)
@click.option(
    "--assume",
    metavar="CONDITION",
    multiple=True,
    help="Compare only inputs for which this holds, such as '%n >= 0' or 'dim(%A, 0) mod 4 == 0'.",
)
@_format("text", "json")
@setting_options
def verify(
    first: str, second: str | None, assume: tuple[str, ...], style: str, **flags: Any
) -> int:
    """Prove that two versions compute the same, or show where they differ.

    With one file, the output of -mlir-print-ir-after-all, or the folder of -mlir-print-ir-tree-dir,
    name the first pass that changes a result. Exits 0 if every function is equivalent, 1 if one is
    different, and otherwise 3.
    """
    from affine_lsp.cli.verify import run_verify

    return run_verify([first] if second is None else [first, second], flags, style, assume)


def _system_failure(error: OSError) -> str:
    try:
        os.getcwd()
    except FileNotFoundError:
        return "the current folder no longer exists"
    return f"{error.filename}: {error.strerror}" if error.filename else str(error)


def _run() -> int:
    try:
        status: int = program.main(prog_name="affine-lsp", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.ClickException as error:
        terminal.complain(" ".join(error.format_message().split()))
    except (click.Abort, KeyboardInterrupt):
        return _INTERRUPTED
    except CannotRun as error:
        terminal.complain(str(error))
    except CannotPrint as error:
        terminal.discard(sys.stdout)
        terminal.complain(f"cannot write the output: {error.strerror}")
    except OSError as error:
        terminal.discard(sys.stdout)
        terminal.complain(_system_failure(error))
    except Exception as error:
        terminal.complain(terminal.internal_error(error))
    else:
        return status
    return 2


def main() -> NoReturn:
    tune_interpreter(young_objects=200_000)
    # A stream that the caller has closed, as with `2>&-`, is None.
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    try:
        status = _run()
    except OSError:  # Standard error cannot even take the complaint.
        terminal.discard(sys.stderr)
        status = 2
    gc.freeze()  # This spares the collection of everything at exit.
    sys.exit(status)
