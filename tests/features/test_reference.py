from pathlib import Path

import pytest

import affine_lsp
from affine_lsp.features.reference import entries, reference_page
from affine_lsp.settings import CODES


def test_every_code_is_explained():
    assert tuple(entries()) == CODES


@pytest.mark.parametrize("code", CODES)
def test_the_example_gets_its_diagnostic(code):
    example = entries()[code].example
    found = [each for each in affine_lsp.check(example) if each.code == code]
    assert found
    if found[0].fixable:
        assert code not in {each.code for each in affine_lsp.check(affine_lsp.fix(example))}


def test_the_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "diagnostics.md"
    assert page.read_text(encoding="utf-8") == reference_page()
