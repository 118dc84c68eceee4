"""The extension's manifest agrees with the server."""

import json
import tomllib
from dataclasses import asdict

import pytest

from affine_lsp.features.navigation.highlighting import TOKEN_MODIFIERS
from affine_lsp.settings import CODES, Settings
from tests.editors.programs import EXTENSION, ROOT

MANIFEST = json.loads((EXTENSION / "package.json").read_text(encoding="utf-8"))
CONTRIBUTES = MANIFEST["contributes"]
PROPERTIES = {
    name: schema
    for group in CONTRIBUTES["configuration"]
    for name, schema in group["properties"].items()
}
SERVER_SETTINGS = {
    key: schema
    for name, schema in PROPERTIES.items()
    if (key := name.removeprefix("affineLsp.")) not in ("path", "python", "llvmBin", "trace.server")
}


def test_every_setting_is_offered():
    fields = asdict(Settings())
    names = [f"{group}.{name}" for group in ("fusion", "machine") for name in fields.pop(group)]
    names += fields
    assert {key.lower() for key in SERVER_SETTINGS} == {name.replace("_", "") for name in names}


def test_the_defaults_are_the_servers():
    defaults = {key: schema["default"] for key, schema in SERVER_SETTINGS.items()}
    assert Settings().updated(defaults) == Settings()


@pytest.mark.parametrize("key", ["select", "ignore"])
def test_every_code_is_offered(key):
    items = SERVER_SETTINGS[key]["items"]
    assert tuple(items["enum"]) == CODES
    assert len(items["enumDescriptions"]) == len(CODES)


def test_names_cannot_clash_with_another_mlir_extension():
    names = [*PROPERTIES, *(command["command"] for command in CONTRIBUTES["commands"])]
    assert [name for name in names if not name.startswith("affineLsp.")] == []


def test_custom_token_modifiers_are_declared():
    declared = {modifier["id"] for modifier in CONTRIBUTES["semanticTokenModifiers"]}
    assert declared == set(TOKEN_MODIFIERS) - {"declaration", "readonly"}


def test_the_versions_agree():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert MANIFEST["version"] == project["version"]
