import pytest

from affine_lsp.editing.large_constants import edit_without_large_constants
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import Splice
from tests.syntax.reading import errors_of

COUNT = 150_000
DIGITS = "0000803F" * COUNT
KIND = f"memref<{COUNT}xf32>"
FUNCTION = "func.func @f() {\n  return\n}\n"
TEXTS = {
    "hexadecimal": f'memref.global @w : {KIND} = dense<"0x{DIGITS}">\n{FUNCTION}',
    "list": f"memref.global @w : {KIND} = dense<[{', '.join(['1.0e+00'] * COUNT)}]>\n{FUNCTION}",
    "resource": f'{FUNCTION}{{-# dialect_resources: {{ builtin: {{ w: "0x{DIGITS}" }} }} #-}}\n',
}


@pytest.mark.parametrize("name", TEXTS)
def test_the_edit_sees_a_small_valid_text_and_the_constant_comes_back(name):
    def rename(copy):
        assert len(copy.text) < 300
        assert errors_of(copy.text) == []
        at = copy.text.index("@f")
        copy.edit(Splice(at, at + 2, "@renamed"))

    document = Document(TEXTS[name])
    edit_without_large_constants(document, rename)
    is_restored = document.text == TEXTS[name].replace("@f", "@renamed")
    assert is_restored


@pytest.mark.parametrize("text", [FUNCTION, TEXTS["list"] + "// __weights_0\n"], ids=len)
def test_nothing_runs_without_a_gain_or_where_a_placeholder_could_be_mistaken(text):
    runs = []
    edit_without_large_constants(Document(text), runs.append)
    assert runs == []
