"""Finds a file's settings: the nearest `affine-lsp.toml`, and over it what the editor says."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from affine_lsp.server.client import Client
from affine_lsp.settings import FILE_NAME, Settings, SettingsError, read_settings, settings_file_for

SECTION = "affineLsp"
_EXTENSION_KEYS = ("path", "python", "trace")
# Stands in for a file that has never been readable: it may turn off what the defaults assume.
_CAUTIOUS = Settings(assume_distinct_arguments=False)


def _leaves(values: object, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items() if isinstance(values, Mapping) else ():
        key = f"{prefix}{name}".removeprefix(f"{SECTION}.")
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{key}.")
        elif key.partition(".")[0] not in (*_EXTENSION_KEYS, SECTION):
            yield key, value


def _own_part(values: object) -> dict[str, Any]:
    """Editors push our section, or its content, or every section that they have."""
    if isinstance(values, Mapping) and SECTION in values:
        return dict(_leaves(values[SECTION]))
    ours = {field.name.replace("_", "") for field in fields(Settings)}
    return {
        key: value
        for key, value in _leaves(values)
        if key.partition(".")[0].lower().replace("-", "").replace("_", "") in ours
    }


class Configuration:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._root: Path | None = None
        self._initial: dict[str, Any] = {}
        self._pushed: dict[str, Any] = {}
        self._pulled: dict[str | None, dict[str, Any]] = {}
        self._last_good: dict[Path, Settings] = {}
        self._complaints: dict[str, set[str]] = {}

    def initialize(self, options: object, root: str | None) -> None:
        self._initial = dict(_leaves(options))
        self._root = Path(os.path.realpath(root)) if root else None

    def push(self, values: object) -> None:
        self._pushed = _own_part(values)

    @property
    def can_pull(self) -> bool:
        return bool(self._client.supports("workspace.configuration"))

    async def pull(self, uri: str | None) -> None:
        """Until a file's own settings arrive, those for no file stand in."""
        item = {"section": SECTION} | ({"scopeUri": uri} if uri else {})
        try:
            answers = await self._client.request(types.WORKSPACE_CONFIGURATION, {"items": [item]})
        except JsonRpcException:
            return
        self._pulled[uri] = dict(_leaves(answers[0] if answers else None))

    def forget(self, uri: str) -> None:
        self._pulled.pop(uri, None)
        self._complaints.pop(uri, None)

    def _folder_of(self, uri: str) -> Path | None:
        path = to_fs_path(uri) if uri.startswith("file:") else None
        return Path(os.path.realpath(path)).parent if path else self._root

    def file_for(self, uri: str) -> Path | None:
        """Returns the document's settings file, or else the best place for a new one."""
        folder = self._folder_of(uri)
        if folder is None:
            return None
        home = self._root if self._root and folder.is_relative_to(self._root) else folder
        return settings_file_for(folder) or home / FILE_NAME

    def _stored(self, folder: Path) -> tuple[Settings, list[str]]:
        try:
            settings, problems = read_settings(folder)
        except (SettingsError, OSError) as error:
            if folder in self._last_good:
                return self._last_good[folder], [f"{error}; its earlier settings stay in force"]
            return _CAUTIOUS, [f"{error}; until it can be read, arguments may alias"]
        self._last_good[folder] = settings
        return settings, problems

    def settings(self, uri: str) -> Settings:
        """It is cheap enough for every edit.

        What is wrong is said once, and does not spoil the rest.
        """
        folder = self._folder_of(uri)
        settings, problems = self._stored(folder) if folder else (Settings(), [])
        pulled = self._pulled.get(uri, self._pulled.get(None, {}))
        settings, refused = settings.updated_where_valid(self._initial | self._pushed | pulled)
        problems += (f"in the editor's settings: {problem}" for problem in refused)
        for problem in sorted(set(problems).difference(*self._complaints.values())):
            self._client.show(problem)
        self._complaints[uri] = set(problems)
        return settings
