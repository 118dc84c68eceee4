import pytest

from affine_lsp.features.wording.parallelism import assumption_of
from affine_lsp.features.wording.phrases import assuming
from affine_lsp.features.wording.prose import plain
from affine_lsp.ir.document import Document

KERNEL = """
memref.global @g : memref<8xf32>
func.func @f(%a: memref<8xf32>, %b: memref<8xf32>, %c: memref<8xf32>) {{
  %t = memref.alloc() : memref<8xf32>
  %g = memref.get_global @g : memref<8xf32>
  affine.for %i = 0 to 8 {{
    %x = affine.load {}[%i] : memref<8xf32>
    %y = affine.load {}[%i] : memref<8xf32>
    affine.store %x, {}[%i] : memref<8xf32>
  }}
  return
}}
"""


@pytest.mark.parametrize(
    ("buffers", "ending"),
    [
        ("%a %b %t", ""),
        ("%a %t %c", " (assumes %c and %a do not alias)"),
        ("%a %b %c", " (assumes distinct arguments)"),
        ("%a %g %c", " (assumes distinct arguments and globals)"),
    ],
)
def test_the_wording_covers_every_pair(buffers, ending):
    text = KERNEL.format(*buffers.split())
    loop = Document(text).op_at(text.index("affine.for"))
    assert plain(assuming(assumption_of(loop))) == ending
