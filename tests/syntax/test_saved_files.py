"""A file as it is really saved gives the findings of a clean one."""

from pathlib import Path

import pytest

from affine_lsp.features.navigation.outline import outline
from affine_lsp.features.navigation.references import rename
from affine_lsp.ir.document import Document
from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.spans import apply_splices
from tests.syntax.reading import KERNELS, errors_of

TESTS = Path(__file__).parent.parent
FIXTURES = sorted([*TESTS.glob("syntax/*/*.mlir"), *TESTS.glob("ir/verifier/*.mlir")])
WAYS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace("  ", "\t"),
    "tabs between words": lambda text: text.replace(" = ", "\t=\t").replace(" : ", "\t:\t"),
    "form feeds": lambda text: text.replace("\nfunc", "\n\ffunc").replace("\n\n", "\n\f\n"),
    "NUL": lambda text: text.replace("}\n", "}\0\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "non-ASCII comments": lambda text: text.replace("{\n", "{ // naïve } 😀\u2028 \x85 %x\n"),
    "no final newline": str.rstrip,
}


def places(text):
    return [(line, code) for line, code, _ in errors_of(text)]


@pytest.mark.parametrize("way", WAYS)
def test_findings_are_the_same(way):
    for path in FIXTURES:
        text = path.read_text(encoding="utf-8")
        assert places(WAYS[way](text)) == places(text), path.name


@pytest.mark.parametrize("way", WAYS)
def test_the_outline_and_a_rename_are_the_same(way):
    clean = KERNELS["stencil"]
    text = WAYS[way](clean)
    document = Document(text)
    assert [s.name for s in outline(document)] == [s.name for s in outline(Document(clean))]
    renamed = apply_splices(text, rename(document, text.index("%rows"), "height"))
    assert renamed == WAYS[way](clean.replace("%rows", "%height"))


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 9), ("utf-16", 6), ("utf-32", 5)])
def test_columns_count_in_the_clients_encoding(encoding, column):
    text = 'a\f\u2028\r\n"é😀" %x\rb'
    lines = LineIndex(text)
    assert lines.position(text.index("%x"), encoding) == (1, column)
    assert lines.offset(1, column, encoding) == text.index("%x")
    assert lines.position(len(text), encoding) == (2, 1)
