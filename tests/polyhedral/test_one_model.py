"""A hover calls a loop parallel exactly if `check` lets it become an `affine.parallel`."""

from collections import Counter
from itertools import product

import pytest

from affine_lsp.features.hovers.loops import loop_sections
from affine_lsp.features.wording.prose import plain
from affine_lsp.ir.document import Document
from affine_lsp.polyhedral.budget import HOVER, PROOF, budget
from affine_lsp.polyhedral.check import Proven, check
from affine_lsp.polyhedral.legality.verdicts import Refuted
from affine_lsp.polyhedral.model.extraction import region_of
from affine_lsp.polyhedral.schedule import Band, Change, run
from tests.enumeration.kernels import kernel_from_seed
from tests.execution.generator.programs import program_from_seed


def hover_verdict(loop):
    with budget(HOVER):
        _, verdict = loop_sections(loop)[0]
    return plain(verdict).partition(":")[0]


def check_verdict(loop):
    scop = region_of([loop]).scop
    root = scop.loop(scop.roots[0])
    with budget(PROOF):
        return check(scop, Change((Band(root.variable, run(root.body), is_parallel=True),)))


def answers(texts):
    """Yields, for each plain `affine.for`, what the hover and `check` say, and the loop's text."""
    for text in texts:
        for loop in (op for nest in Document(text).nests() for op in nest.walk()):
            if loop.name == "affine.for" and not loop.results:
                yield hover_verdict(loop), check_verdict(loop), text[loop.start : loop.end]


def count_agreements(texts):
    counts = Counter()
    for hover, verdict, text in answers(texts):
        assert (hover == "Parallel") == isinstance(verdict, Proven), text
        assert hover != "Serial" or isinstance(verdict, Refuted), text
        counts[hover, "scf.if" in text] += 1
    return counts


def test_they_agree_on_affine_nests_with_and_without_scf_if():
    counts = count_agreements(kernel_from_seed(seed).text for seed in range(120))
    assert min(counts[key] for key in product(("Parallel", "Serial"), (True, False))) >= 5, counts


def test_they_agree_where_symbols_data_and_aliases_decide():
    counts = count_agreements(map(program_from_seed, range(25)))
    assert all(counts[hover, False] for hover in ("Parallel", "Serial", "May be serial")), counts


def test_they_agree_on_a_loop_that_never_runs():
    text = """func.func @f(%a: memref<4xi32>, %x: i32) {
      affine.for %never = 0 to 0 { affine.for %i = 0 to 4 {
        affine.store %x, %a[0] : memref<4xi32>
      } }
      return
    }"""
    assert count_agreements([text]) == {("Parallel", False): 2}


@pytest.mark.parametrize(
    ("guard", "divisor", "hover"),
    [
        ("sge", "%three", "May be serial"),
        ("eq", "%x", "May be serial"),
        ("eq", "%three", "Parallel"),
    ],
)
def test_they_agree_on_when_an_exit_orders_the_iterations(guard, divisor, hover):
    text = f"""func.func @f(%a: memref<4xi32>, %x: i32) {{
      %one = arith.constant 1 : index
      %three = arith.constant 3 : i32
      affine.for %i = 0 to 4 {{
        %now = arith.cmpi {guard}, %i, %one : index
        scf.if %now {{
          func.call @spin() : () -> ()
        }}
        %part = arith.divui %x, {divisor} : i32
        affine.store %part, %a[%i] : memref<4xi32>
      }}
      return
    }}
    func.func private @spin() {{
      cf.br ^again
    ^again:
      cf.br ^again
    }}"""
    assert count_agreements([text]) == {(hover, True): 1}
