"""One set of settings, from `affine-lsp.toml`, then the editor, then flags."""

import difflib
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

FILE_NAME = "affine-lsp.toml"
CODES = (
    "syntax-error",
    "invalid-ir",
    "out-of-bounds",
    "uninitialized-read",
    "parallel-race",
    "non-normalizable-op",
    "normalization-blocked",
    "normalizable-memref",
    "fusable-loops",
    "fusion-blocked",
    "forwardable-load",
    "redundant-load",
    "dead-store",
    "dead-memref",
    "analysis-skipped",
)


class SettingsError(ValueError):
    """A key or a value that is not allowed; the message names it."""


@dataclass(frozen=True)
class FusionSettings:
    mode: Literal["greedy", "producer", "sibling"] = "greedy"
    compute_tolerance: float = 0.30
    maximal: bool = False
    fast_memory_space: int | None = None
    local_buffer_threshold: float = 0  # KiB


@dataclass(frozen=True)
class Settings:
    select: tuple[str, ...] = CODES
    ignore: tuple[str, ...] = ()
    assume_distinct_arguments: bool = True
    normalizable_ops: tuple[str, ...] = ()
    pure_ops: tuple[str, ...] = ()
    fusion: FusionSettings = field(default_factory=FusionSettings)
    inlay_hints: bool = True
    max_diagnostics: int = 200

    def reports(self, *codes: str) -> bool:
        return any(code in self.select and code not in self.ignore for code in codes)

    def updated(self, values: Mapping[str, Any]) -> "Settings":
        """A copy with `values` applied. Keys are kebab-case or camelCase, nested or dotted."""
        settings = self
        for key, value in _flatten(values):
            if key not in _READERS:
                raise SettingsError(f"unknown setting `{key}`{_suggestion(key, tuple(_READERS))}")
            try:
                checked = _READERS[key](value)
            except SettingsError as error:
                raise SettingsError(f"`{key}`: {error}") from None
            group, _, name = key.replace("-", "_").rpartition(".")
            change: dict[str, Any] = {name: checked}
            if group:
                change = {group: replace(settings.fusion, **change)}
            settings = replace(settings, **change)
        return settings


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        key = prefix + re.sub(r"(?<=[a-z])[A-Z]", r"-\g<0>", name).lower().replace("_", "-")
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{key}.")
        elif value is not None:
            yield key, value


def _suggestion(word: str, choices: tuple[str, ...]) -> str:
    close = difflib.get_close_matches(word, choices, 1)
    return f"; did you mean `{close[0]}`?" if close else ""


def _reader(expected: str, accepts: Callable[[Any], bool]) -> Callable[[Any], Any]:
    def read(value: Any) -> Any:
        if not accepts(value):
            raise SettingsError(f"expected {expected}, found {value!r}")
        return tuple(value) if isinstance(value, list) else value

    return read


_flag = _reader("true or false", lambda v: isinstance(v, bool))
_count = _reader("a whole number, 0 or more", lambda v: type(v) is int and v >= 0)
_amount = _reader("a number, 0 or more", lambda v: type(v) in (int, float) and v >= 0)
_names = _reader(
    "a list of strings",
    lambda v: isinstance(v, list | tuple) and all(isinstance(name, str) for name in v),
)


def read_codes(value: Any) -> tuple[str, ...]:
    codes: tuple[str, ...] = _names(value)
    for code in codes:
        if code not in CODES:
            raise SettingsError(f"unknown diagnostic code `{code}`{_suggestion(code, CODES)}")
    return codes


_READERS: dict[str, Callable[[Any], Any]] = {
    "select": read_codes,
    "ignore": read_codes,
    "assume-distinct-arguments": _flag,
    "normalizable-ops": _names,
    "pure-ops": _names,
    "fusion.mode": _reader(
        "greedy, producer or sibling", lambda v: v in ("greedy", "producer", "sibling")
    ),
    "fusion.compute-tolerance": _amount,
    "fusion.maximal": _flag,
    "fusion.fast-memory-space": _count,
    "fusion.local-buffer-threshold": _amount,
    "inlay-hints": _flag,
    "max-diagnostics": _count,
}


def settings_for(folder: Path) -> Settings:
    """The settings of the nearest `affine-lsp.toml` in or above `folder`."""
    folder = folder.absolute()
    for path in (parent / FILE_NAME for parent in (folder, *folder.parents)):
        if path.is_file():
            try:
                return Settings().updated(tomllib.loads(path.read_text(encoding="utf-8-sig")))
            except (OSError, ValueError) as error:
                raise SettingsError(f"{path}: {error}") from None
    return Settings()
