from pathlib import Path

import pytest

import affine_lsp

TEXT = (Path(__file__).parents[1] / "examples" / "forwarding.mlir").read_text()


def test_check_gives_plain_data():
    (found,) = affine_lsp.check(TEXT, affine_lsp.Settings(select=("redundant-load",)))
    assert (found.code, found.severity, found.fixable) == ("redundant-load", "information", True)
    assert (found.start, found.end) == (affine_lsp.Position(7, 14), affine_lsp.Position(7, 25))
    assert [related.start.line for related in found.related] == [6]


def test_settings_may_be_a_mapping():
    assert affine_lsp.fix(TEXT, {"select": ["dead-store"]}).count("affine.load") == 3
    assert affine_lsp.fix(TEXT).count("affine.load") == 1
    with pytest.raises(affine_lsp.SettingsError, match=r"did you mean `fusion\.mode`"):
        affine_lsp.check(TEXT, {"fusion": {"mod": "greedy"}})


def test_fix_leaves_a_section_with_errors_alone():
    broken = TEXT.replace("mulf %x, %again", "mulf %x, %missing")
    assert (
        affine_lsp.fix(f"{broken}// -----\n{TEXT}") == f"{broken}// -----\n{affine_lsp.fix(TEXT)}"
    )


def test_everything_public_is_there():
    assert all(hasattr(affine_lsp, name) for name in affine_lsp.__all__)


def test_an_argument_of_the_wrong_kind_is_named():
    with pytest.raises(TypeError, match="as a str, found a bytes"):
        affine_lsp.fix(TEXT.encode())
    with pytest.raises(affine_lsp.SettingsError, match="a Settings or a mapping"):
        affine_lsp.check(TEXT, "affine-lsp.toml")
