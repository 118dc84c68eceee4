"""Each file in `proofs/` tests one rule of the prover: pairs that it proves, and near misses.

The files are laid out as those in `pairs/`, but each version ends in `// ^ VERDICT` alone. A near
miss that only rare inputs would expose is `unproven`, which is `different` or `unknown`.
"""

import re
from pathlib import Path

import pytest

import affine_lsp
from tests.test_findings import settings_in
from tests.verification.test_pairs import SEPARATOR, versions_in

FIXTURES = sorted((Path(__file__).parent / "proofs").glob("*.mlir"))


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_proofs(path):
    text = path.read_text(encoding="utf-8")
    first, settings = text.split(SEPARATOR)[0], settings_in(text)
    found = [affine_lsp.verify(first, version, settings)[-1] for _, version in versions_in(text)]
    expected = re.findall(r"(?m)^// \^ (\w+)", text)
    for result, verdict in zip(found, expected, strict=True):
        allowed = ("different", "unknown") if verdict == "unproven" else (verdict,)
        assert result.verdict in allowed, result.message


def chain_of_calls(length, leaf):
    """Each function calls the next twice, so that inlining them all would never end."""
    call = "func.call @f{0}(%A) : (memref<8xi32>) -> ()\n"
    bodies = [2 * call.format(k + 1) for k in range(length)] + [leaf]
    header = "func.func @f{0}(%A: memref<8xi32>) {{\n{1}return\n}}\n"
    return "".join(header.format(k, body) for k, body in enumerate(bodies))


@pytest.mark.parametrize(("last", "is_proven"), [(8, True), (7, False)])
def test_a_long_chain_of_calls_rests_on_the_proof_of_its_leaf(last, is_proven):
    leaf = """affine.for %i = 0 to {0} {{
        %x = affine.load %A[{1}] : memref<8xi32>
        %y = arith.muli %x, %x : i32
        affine.store %y, %A[{1}] : memref<8xi32>
    }}
    """
    length = 40 if is_proven else 3
    before = chain_of_calls(length, leaf.format(8, "%i"))
    after = chain_of_calls(length, leaf.format(last, "7 - %i"))
    verdicts = [each.verdict == "equivalent" for each in affine_lsp.verify(before, after)]
    assert verdicts == [is_proven] * (length + 1)


def test_register_tiles_are_proven_for_dynamic_sizes():
    product = """
    // sizes: 256
    !matrix = memref<?x?xf32>
    func.func @product(%A: !matrix, %B: !matrix, %C: !matrix, %m: index, %n: index, %p: index) {
      affine.for %i = 0 to %m {
        affine.for %j = 0 to %n {
          affine.for %k = 0 to %p {
            %a = affine.load %A[%i, %k] : !matrix
            %b = affine.load %B[%j, %k] : !matrix
            %c = affine.load %C[%i, %j] : !matrix
            %ab = arith.mulf %a, %b : f32
            %sum = arith.addf %c, %ab : f32
            affine.store %sum, %C[%i, %j] : !matrix
          }
        }
      }
      return
    }
    """
    tiled = affine_lsp.optimize(product, {"assume-distinct-arguments": True})
    assert all(word in tiled for word in ("packed", "iter_args", "affine.vector_load"))
    assert affine_lsp.verify(product, tiled)[0].verdict == "equivalent"
    with_wrong_row = tiled.replace("%A[%i + 1,", "%A[%i,", 1)
    assert affine_lsp.verify(product, with_wrong_row)[0].verdict != "equivalent"
