"""Reads one set of settings from `affine-lsp.toml`, then the editor, then flags."""

import difflib
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

FILE_NAME = "affine-lsp.toml"
MAX_THREADS = 4096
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
    "redundant-copy",
    "strided-access",
    "raisable-loop",
    "pass-changed-result",
    "analysis-skipped",
    "unknown-ignore-code",
)
Severity = Literal["error", "warning", "information", "hint"]


class SettingsError(ValueError):
    """A key or a value is not allowed, and the message names it."""


@dataclass(frozen=True)
class FusionSettings:
    mode: Literal["greedy", "producer", "sibling"] = "greedy"
    compute_tolerance: float = 0.30
    maximal: bool = False
    fast_memory_space: int | None = None
    local_buffer_threshold: float = 0  # It is in KiB.

    def __post_init__(self) -> None:
        _validate(self, "fusion.")


@dataclass(frozen=True)
class MachineSettings:
    """Describes the core that the cost model assumes.

    It is never detected, so that results are portable.
    """

    vector_bytes: int = 32
    cache_l1: int = 32  # The sizes of the caches are in KiB.
    cache_l2: int = 512
    cache_l3: int = 8192
    threads: int = 1  # The cores that `optimize` may use.

    def __post_init__(self) -> None:
        _validate(self, "machine.")


@dataclass(frozen=True)
class Settings:
    """Holds all settings.

    A value that is not allowed raises `SettingsError`, as it does in a file.
    """

    select: tuple[str, ...] = CODES
    ignore: tuple[str, ...] = ()
    # With None, findings assume it and say so, while edits rely only on what the file declares.
    assume_distinct_arguments: bool | None = None
    normalizable_ops: tuple[str, ...] = ()
    pure_ops: tuple[str, ...] = ()
    fusion: FusionSettings = field(default_factory=FusionSettings)
    inlay_hints: bool = True
    max_diagnostics: int = 200
    # These are pairs, so that settings can be hashed.
    severity: tuple[tuple[str, Severity], ...] = ()
    keep_public_signatures: bool = True
    machine: MachineSettings = field(default_factory=MachineSettings)

    def __post_init__(self) -> None:
        _validate(self, "")

    @property
    def assumes_undeclared(self) -> bool:
        """Whether analyses take arguments to be distinct where the file does not declare it."""
        return self.assume_distinct_arguments is not False

    def for_edits(self) -> "Settings":
        """Returns settings under which no analysis assumes what nobody has declared."""
        if self.assume_distinct_arguments is not None:
            return self
        return _EditSettings(**self._values())

    def for_findings(self) -> "Settings":
        """Undoes `for_edits`."""
        return Settings(**self._values())

    def _values(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def _reported(self) -> frozenset[str]:
        return frozenset(self.select) - frozenset(self.ignore)

    def reports(self, *codes: str) -> bool:
        return not self._reported.isdisjoint(codes)

    def updated(self, values: Mapping[str, Any]) -> "Settings":
        """Returns a copy with `values` applied.

        Keys are kebab-case or camelCase, nested or dotted.
        """
        settings, problems = self.updated_where_valid(values)
        if problems:
            raise SettingsError("; ".join(problems))
        return settings

    def updated_where_valid(self, values: Mapping[str, Any]) -> tuple["Settings", list[str]]:
        """Returns a copy with the good keys of `values` applied, and a message for each bad one."""
        settings, problems = self, []
        for key, value in _flatten(values):
            try:
                settings = _with_key(settings, key, value)
            except SettingsError as error:
                problems.append(str(error))
        return settings, problems


@dataclass(frozen=True)
class _EditSettings(Settings):
    @property
    def assumes_undeclared(self) -> bool:
        return self.assume_distinct_arguments is True


def _checked(key: str, value: Any) -> Any:
    if key not in _READERS:
        raise SettingsError(f"unknown setting `{key}`{suggestion(key, tuple(_READERS))}")
    try:
        return _READERS[key](value)
    except SettingsError as error:
        raise SettingsError(f"`{key}`: {error}") from None


def _checked_severities(value: Any) -> tuple[tuple[str, Severity], ...]:
    """Takes a mapping from codes to severities, or its pairs."""
    try:
        severities = dict(value)
    except (TypeError, ValueError):
        severities = _checked("severity", value)
    checked = {code: _checked(f"severity.{code}", level) for code, level in severities.items()}
    return tuple(sorted(checked.items()))


def _validate(settings: Settings | FusionSettings | MachineSettings, prefix: str) -> None:
    """Checks each field as the key of the same name, and turns lists into tuples."""
    for each in fields(settings):
        key, value = prefix + each.name.replace("_", "-"), getattr(settings, each.name)
        if isinstance(group := each.default_factory, type):
            if not isinstance(value, group):
                raise SettingsError(f"`{key}`: expected a {group.__name__}, found {value!r}")
        elif key == "severity":
            object.__setattr__(settings, each.name, _checked_severities(value))
        elif value is not None or each.default is not None:
            object.__setattr__(settings, each.name, _checked(key, value))


def _with_key(settings: Settings, key: str, value: Any) -> Settings:
    checked = _checked(key, value)
    group, _, name = key.rpartition(".")
    if group == "severity":
        severities = {**dict(settings.severity), name: checked}
        return replace(settings, severity=tuple(sorted(severities.items())))
    change = {name.replace("-", "_"): checked}
    if group:
        change = {group: replace(getattr(settings, group), **change)}
    return replace(settings, **change)


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        key = prefix + re.sub(r"(?<=[a-z])[A-Z]", r"-\g<0>", name).lower().replace("_", "-")
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{key}.")
        elif value is not None:
            yield key, value


def suggestion(word: str, choices: tuple[str, ...]) -> str:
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
_size = _reader("a whole number, 1 or more", lambda v: type(v) is int and 1 <= v < 2**32)
_threads = _reader(
    f"a whole number from 1 to {MAX_THREADS}", lambda v: type(v) is int and 1 <= v <= MAX_THREADS
)
_amount = _reader("a number, 0 or more", lambda v: type(v) in (int, float) and v >= 0)
_severity = _reader("error, warning, information or hint", lambda v: v in get_args(Severity))
_names = _reader(
    "a list of strings",
    lambda v: isinstance(v, list | tuple) and all(isinstance(name, str) for name in v),
)


def read_codes(value: Any) -> tuple[str, ...]:
    codes: tuple[str, ...] = _names(value)
    for code in codes:
        if code not in CODES:
            raise SettingsError(f"unknown diagnostic code `{code}`{suggestion(code, CODES)}")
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
    "machine.vector-bytes": _size,
    "machine.threads": _threads,
    "machine.cache-l1": _size,
    "machine.cache-l2": _size,
    "machine.cache-l3": _size,
    "inlay-hints": _flag,
    "max-diagnostics": _count,
    "keep-public-signatures": _flag,
    "severity": _reader("a table from codes to severities", lambda v: False),
    **{f"severity.{code}": _severity for code in CODES},
}


def settings_file_for(folder: Path) -> Path | None:
    """Returns the nearest `affine-lsp.toml` in or above `folder`."""
    folder = folder.absolute()
    paths = (parent / FILE_NAME for parent in (folder, *folder.parents))
    return next((path for path in paths if path.is_file()), None)


def read_settings(folder: Path) -> tuple[Settings, list[str]]:
    """Returns the good keys of the nearest settings file, and a message for each bad one.

    Raises `SettingsError` if the file cannot be read as TOML at all.
    """
    try:
        path = settings_file_for(folder)
    except PermissionError as error:
        raise SettingsError(f"{error.filename}: {error.strerror}") from None
    if path is None:
        return Settings(), []
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SettingsError(f"{path}: {error}") from None
    settings, problems = Settings().updated_where_valid(values)
    return settings, [f"{path}: {problem}" for problem in problems]


def settings_for(folder: Path) -> Settings:
    """Returns the settings of the nearest settings file. One error names all its bad keys."""
    settings, problems = read_settings(folder)
    if problems:
        raise SettingsError("; ".join(problems))
    return settings
