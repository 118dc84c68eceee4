"""The writer joins any number of nests, in the place of the last or of the first."""

import pytest

from affine_lsp.editing.checking import try_edit
from affine_lsp.editing.nests.writer import write
from affine_lsp.ir.document import Document
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.check import check
from affine_lsp.polyhedral.function.gathering import Gathering
from affine_lsp.polyhedral.model.extraction import region_of
from affine_lsp.polyhedral.schedule import Change, band, run

NEST = """  // Nest {0}.
  affine.for %i = 0 to 8 {{
    %v = affine.load %A[%i] : memref<8xf32>
    affine.store %v, %A[%i] : memref<8xf32>
  }}
"""


@pytest.mark.parametrize("is_at_first", [False, True])
def test_three_nests_become_one(is_at_first):
    nests = "\n".join(map(NEST.format, range(3)))
    document = Document(f"func.func @f(%A: memref<8xf32>) {{\n{nests}  return\n}}\n")
    region = region_of([op for op in document.nests() if op.regions])
    loops = [region.scop.loop(root) for root in region.scop.roots]
    runs = (run(loop.body, {loop.variable: loops[-1].variable.expr}) for loop in loops)
    with budget():
        proven = check(region.scop, Change(band(loops[-1], sum(runs, ()))))
    try_edit(document, write(region, proven, Gathering(is_at_first=is_at_first)), keep=True)
    assert document.text.count("affine.for") == 1
    assert [document.text.count(f"// Nest {k}.") for k in range(3)] == [1, 1, 1]
    stored = [line.split()[1] for line in document.text.split("\n") if "affine.store" in line]
    assert stored == ["%v_1,", "%v_2,", "%v,"]
