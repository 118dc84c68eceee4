from pathlib import Path

from affine_lsp.features.panel.graph import dependence_dot, graph_of
from affine_lsp.ir.document import Document

DENSE = (Path(__file__).parents[3] / "examples" / "fusion.mlir").read_text()


def test_pairs_are_marked_fusable_or_blocked():
    document = Document(DENSE)
    pairings = graph_of(document.nests()).pairings
    lines = [(document.lines.line_of(p.consumer.start) + 1, p.is_fusable) for p in pairings]
    assert lines == [(13, True), (25, True), (33, True), (52, False)]


def test_names_stay_text_in_dot():
    source = r"""func.func @"a\"]; evil [label=<b>&lt;"(%a: memref<8xi32>, %x: i32) {
      affine.store %x, %a[0] : memref<8xi32>
      return
    }"""
    assert r'label="@a\\\"]; evil [label=<b>&amp;lt;";' in dependence_dot(Document(source))
