"""Gives each setting a flag."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import click

from affine_lsp.cli.terminal import CannotRun
from affine_lsp.settings import Settings, SettingsError, settings_for

Flags = Mapping[str, Any]


class CommaSeparated(click.ParamType[list[str]]):
    name = "list"

    def convert(self, value: str, param: Any, ctx: Any) -> list[str]:
        return [word.strip() for word in value.split(",") if word.strip()]


def _listing(flag: str, metavar: str, text: str) -> Any:
    return click.option(flag, type=CommaSeparated(), multiple=True, metavar=metavar, help=text)


def _size(flag: str, metavar: str, text: str) -> Any:
    return click.option(flag, type=int, metavar=metavar, help=text)


_OPTIONS = [
    _listing("--select", "CODES", "Only these diagnostics, separated by commas."),
    _listing("--ignore", "CODES", "Not these diagnostics."),
    click.option(
        "--assume-distinct-arguments/--no-assume-distinct-arguments",
        default=None,
        help="Declare that memref arguments never overlap, or that they always may.  "
        "[default: edits rely on what the file declares]",
    ),
    _listing("--normalizable-ops", "NAMES", "Ops that accept a normalized memref; globs too."),
    click.option(
        "--keep-public-signatures/--no-keep-public-signatures",
        default=None,
        help="Whether normalization leaves the types of public functions alone.  [default: yes]",
    ),
    _listing("--pure-ops", "NAMES", "Ops that touch no memory; globs too."),
    click.option(
        "--fusion-mode",
        type=click.Choice(["greedy", "producer", "sibling"]),
        help="Which pairs of loops to fuse.  [default: greedy]",
    ),
    click.option(
        "--fusion-compute-tolerance",
        type=float,
        metavar="FRACTION",
        help="How much recomputation a fusion may add.  [default: 0.30]",
    ),
    click.option(
        "--fusion-maximal/--no-fusion-maximal",
        default=None,
        help="Fuse wherever it is legal, whatever it costs.  [default: no]",
    ),
    click.option(
        "--fusion-fast-memory-space",
        type=int,
        metavar="N",
        help="The memory space for small buffers that fusion makes.",
    ),
    click.option(
        "--fusion-local-buffer-threshold",
        type=float,
        metavar="KIB",
        help="The largest buffer to put in that space.  [default: 0]",
    ),
    _size("--machine-vector-bytes", "N", "The width of a vector register.  [default: 32]"),
    _size("--machine-cache-l1", "KIB", "The size of the first data cache.  [default: 32]"),
    _size("--machine-cache-l2", "KIB", "That of the second.  [default: 512]"),
    _size("--machine-cache-l3", "KIB", "That of the third.  [default: 8192]"),
]


def setting_options(command: Callable[..., int]) -> Callable[..., int]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def with_flags(settings: Settings, flags: Flags) -> Settings:
    values = {}
    for name, value in flags.items():
        if isinstance(value, tuple):  # A list flag may be repeated.
            value = [word for words in value for word in words] if value else None
        values[re.sub("^(fusion|machine)_", r"\1.", name)] = value
    if values.get("select") == []:  # An unset variable in a script would make every check pass.
        raise CannotRun("--select needs at least one code")
    if asked := values.get("select"):  # Asking for a code overrides the file's `ignore`.
        settings = replace(settings, ignore=tuple(c for c in settings.ignore if c not in asked))
    try:
        return settings.updated(values)
    except SettingsError as error:
        raise CannotRun(str(error)) from None


def spelled_flags(flags: Flags) -> Iterator[str]:
    """Yields the settings' flags that were given, as a user would type them."""
    for name, value in flags.items():
        flag = "threads" if name == "machine_threads" else name.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        elif isinstance(value, tuple):
            yield from (f"--{flag}={','.join(words)}" for words in value)
        elif value is not None:
            yield f"--{flag}={value}"


def settings_of(path: str, flags: Flags) -> Settings:
    """Returns the settings that hold where the file really is, past any symbolic link."""
    try:
        return with_flags(settings_for(Path(os.path.realpath(path)).parent), flags)
    except SettingsError as error:
        raise CannotRun(str(error)) from None


def _covered(names: tuple[str, ...], patterns: tuple[str, ...]) -> list[str]:
    """Returns those names or globs that certainly match no more ops than the patterns do."""
    plain = [name for name in names if not re.search(r"[*?[]", name)]
    matched = [name for name in plain if any(fnmatchcase(name, each) for each in patterns)]
    return matched + [name for name in names if name in patterns]


def more_careful(first: Settings, second: Settings) -> Settings:
    """Returns settings under which a proof assumes only what both of these allow."""
    caution = [False, None, True]
    both = first.assume_distinct_arguments, second.assume_distinct_arguments
    pure = _covered(first.pure_ops, second.pure_ops) + _covered(second.pure_ops, first.pure_ops)
    return replace(
        first,
        assume_distinct_arguments=min(both, key=caution.index),
        pure_ops=tuple(dict.fromkeys(pure)),
    )
