import pytest

from affine_lsp.features.wording.parallelism import assumption_of
from affine_lsp.features.wording.phrases import assuming
from affine_lsp.features.wording.prose import plain
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.aliasing import aliasing_call
from affine_lsp.ir.symbols import function_of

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


def chain(length, passed):
    """Each function hands its two arguments to the next, and the last calls the one before."""
    kinds = "(memref<8xf32>, memref<8xf32>) -> ()"
    calls = [f"call @f{k + 1}(%a, %b) : {kinds}" for k in range(length)]
    calls[0] = f"call @f1({passed}) : {kinds}"
    calls.append(f"call @f{length - 1}(%a, %b) : {kinds}")
    header = "(%a: memref<8xf32>, %b: memref<8xf32>)"
    return "".join(f"func.func @f{k}{header} {{\n{c}\nreturn\n}}\n" for k, c in enumerate(calls))


@pytest.mark.parametrize(("passed", "overlap"), [("%a, %b", False), ("%a, %a", True)])
def test_overlap_is_inherited_down_a_long_chain_and_round_a_cycle(passed, overlap):
    text = chain(1200, passed)
    document = Document(text)
    call = aliasing_call(function_of(document.op_at(text.rindex("call"))))
    assert (call and call.start) == (text.index("call") if overlap else None)
