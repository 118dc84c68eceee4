import tomllib

import pytest

import affine_lsp
from affine_lsp.features.setting_entries import FlagEntry, ListEntry
from affine_lsp.settings import (
    FusionSettings,
    MachineSettings,
    Settings,
    SettingsError,
    read_settings,
    settings_for,
)

UNDEFINED = "func.func @f() -> f32 {\n  return %v : f32\n}\n"


def test_good_keys_are_kept_and_every_bad_one_is_named(tmp_path):
    (tmp_path / "affine-lsp.toml").write_text(
        'ignor = []\nassume-distinct-arguments = false\n[fusion]\nmode = "fast"\nmaximal = true\n'
    )
    settings, problems = read_settings(tmp_path)
    assert not settings.assume_distinct_arguments
    assert settings.fusion.maximal
    assert ["`ignor`" in problems[0], "`fusion.mode`" in problems[1]] == [True, True]
    with pytest.raises(SettingsError, match=r"`ignor`.*`fusion.mode`"):
        settings_for(tmp_path)


def test_a_code_gets_the_configured_severity():
    found = affine_lsp.check(UNDEFINED, {"severity": {"invalid-ir": "hint"}})
    assert [each.severity for each in found] == ["hint"]


def test_later_severities_add_to_earlier_ones():
    first = Settings().updated({"severity": {"dead-store": "error", "dead-memref": "error"}})
    second = first.updated({"severity.dead-store": "hint"})
    assert dict(second.severity) == {"dead-store": "hint", "dead-memref": "error"}


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"dead-stor": "error"}, "did you mean `severity.dead-store`"),
        ({"dead-store": "fatal"}, "expected error, warning, information or hint"),
        ("error", "expected a table"),
    ],
)
def test_a_bad_severity_is_named(value, message):
    with pytest.raises(SettingsError, match=message):
        Settings().updated({"severity": value})


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", 'pure-ops = ["a.b"]\n'),
        ("[fusion]\r\n", 'pure-ops = ["a.b"]\r\n[fusion]\r\n'),
        ("\ufeffpure-ops = []", '\ufeffpure-ops = ["a.b"]'),
        ("# pure-ops = []\npureOps = ['c']", "# pure-ops = []\npureOps = [\"a.b\", 'c']"),
        ('pure_ops = [\n  "c",  # why\n]', 'pure_ops = [\n  "a.b",\n  "c",  # why\n]'),
    ],
)
def test_an_entry_joins_its_list(before, after):
    offset, inserted = ListEntry("pure-ops", "a.b").insertion(before)
    assert before[:offset] + inserted + before[offset:] == after
    assert "a.b" in Settings().updated(tomllib.loads(after.lstrip("\ufeff"))).pure_ops


@pytest.mark.parametrize(
    ("kind", "values", "named"),
    [
        (Settings, {"assume_distinct_arguments": "false"}, "`assume-distinct-arguments`"),
        (Settings, {"keep_public_signatures": None}, "`keep-public-signatures`"),
        (Settings, {"pure_ops": "dsp.*"}, "`pure-ops`: expected a list"),
        (Settings, {"select": ("dead-stor",)}, "did you mean `dead-store`"),
        (Settings, {"severity": {"dead-store": "fatal"}}, "`severity.dead-store`"),
        (Settings, {"severity": "error"}, "`severity`"),
        (Settings, {"fusion": {"mode": "sibling"}}, "`fusion`: expected a FusionSettings"),
        (FusionSettings, {"mode": "fast"}, "`fusion.mode`"),
        (MachineSettings, {"vector_bytes": 0}, "`machine.vector-bytes`"),
    ],
)
def test_an_object_is_validated_like_a_mapping(kind, values, named):
    with pytest.raises(SettingsError, match=named):
        kind(**values)


def test_an_object_takes_lists_and_tables_as_a_mapping_does():
    values = {"ignore": ["dead-store"], "severity": {"redundant-load": "error"}}
    assert {Settings(**values)} == {Settings().updated(values)}


@pytest.mark.parametrize(
    "toml",
    ["", "[fusion]\r\nmaximal = true", '\ufeffassume_distinct_arguments = "yes"\n'],
)
def test_a_flag_is_turned_on_in_any_file(tmp_path, toml):
    at, addition = FlagEntry("assume-distinct-arguments").insertion(toml)
    (tmp_path / "affine-lsp.toml").write_bytes((toml[:at] + addition + toml[at:]).encode())
    assert settings_for(tmp_path).assume_distinct_arguments is True
