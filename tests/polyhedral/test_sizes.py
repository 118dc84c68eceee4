"""What nests of one shape share gives each the results that it gets by itself."""

from random import Random

import pytest

from affine_lsp.features.diagnostics import findings_in
from affine_lsp.features.fixing import fix_document
from affine_lsp.ir.document import Document
from affine_lsp.polyhedral.model import sizes
from affine_lsp.polyhedral.model.extraction import region_of
from affine_lsp.transforms.fusion import verdicts
from affine_lsp.transforms.steps import plans

KIND = "memref<300x300xf32>"
SIZES = (2, 3, 5, 6, 8, 9, 10, 12, 16, 17, 18, 24, 64, 65, 200)
CELLS = ("%i, %j",) * 6 + ("%j, %i", "%i + 1, %j", "%i, %j + 2", "%i, 0", "%i + 1, %j + 1")


def nest(random, source, target):
    """With `{0}` to `{2}` for its sizes."""
    rows, columns = random.choice((("{0}", "{1}"),) * 4 + (("{1}", "{0}"), ("{2}", "{1}")))
    body = f"""\
      %0 = affine.load {source}[{random.choice(CELLS)}] : {KIND}
      %1 = arith.addf %0, %x : f32
      affine.store %1, {target}[{random.choice(CELLS[:8])}] : {KIND}
"""
    if random.random() < 0.25:
        body = f"""\
      affine.for %k = 0 to {{2}} {{{{
        %0 = affine.load {source}[%i, %k] : {KIND}
        %1 = affine.load %a[%k, %j] : {KIND}
        %2 = affine.load {target}[%i, %j] : {KIND}
        %3 = arith.mulf %0, %1 : f32
        %4 = arith.addf %2, %3 : f32
        affine.store %4, {target}[%i, %j] : {KIND}
      }}}}
"""
    return f"""\
  affine.for %i = {random.choice((0, 0, 0, 1))} to {rows} {{{{
    affine.for %j = 0 to {columns} {{{{
{body}    }}}}
  }}}}
"""


def shape(random):
    middle, last = random.choice((("%t", "%b"), ("%t", "%b"), ("%b", "%b"), ("%b", "%a")))
    return f"""\
func.func @f(%a: {KIND}, %b: {KIND}, %x: f32) {{{{
  %t = memref.alloc() : {KIND}
{nest(random, "%a", middle)}{nest(random, middle, last)}  return
}}}}
"""


def results(text):
    for cache in (sizes.generalized, verdicts._outcome, plans.empty_plan):
        cache.cache_clear()
    document = Document(text)
    findings = findings_in(document)
    fix_document(document)
    return findings, document.text


@pytest.mark.parametrize("seed", range(12))
def test_shared_results_are_those_of_the_real_sizes(seed, monkeypatch):
    random = Random(seed)
    template = shape(random)
    texts = [template.format(*random.choices(SIZES, k=3)) for _ in range(3)]
    shared = list(map(results, texts))
    with monkeypatch.context() as patch:
        patch.setattr(sizes, "_MAX_SIZES", 0)
        alone = list(map(results, texts))
    results(texts[0])
    assert shared == alone


def general_scop(*bounds):
    nests = [op for op in Document(shape(Random(0)).format(*bounds)).nests() if op.regions]
    found = sizes.generalized(region_of(nests).scop)
    return found and found[0]


def test_sizes_in_one_order_give_one_general_scop():
    assert general_scop(20, 40, 60) is general_scop(33, 100, 250) is not None
    assert general_scop(20, 40, 60) != general_scop(40, 20, 60)


def test_sizes_that_an_offset_could_bridge_stay_together():
    assert general_scop(20, 21, 60) is general_scop(40, 41, 90)
    assert general_scop(20, 21, 60) != general_scop(20, 22, 60)
