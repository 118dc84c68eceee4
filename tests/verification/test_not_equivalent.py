"""Pairs that look equivalent and are not. `not_equivalent/` has the form of `not_different/`."""

import pytest

import affine_lsp
from affine_lsp.equivalence.lowering import dispatch
from tests.verification.test_not_different import pairs_in

TABLE = "memref.global constant @table : memref<2xi32> = dense<[1, 1]>\nfunc.func @f() { return }\n"


@pytest.mark.parametrize(("before", "after"), pairs_in("not_equivalent"))
def test_there_is_no_proof(before, after):
    verdict = affine_lsp.verify(before, after)[-1]
    assert verdict.verdict != "equivalent"
    assert "invalid" not in verdict.message
    assert "internal error" not in verdict.message


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("[1, 1]", "1", []),
        ("[1, 1]", "[1, 2]", ["different"]),
        ("global", 'global "private"', ["different"]),
        ("constant", "", ["unknown"]),
    ],
)
def test_a_public_global_that_no_function_uses_is_compared_too(old, new, expected):
    verdicts = affine_lsp.verify(TABLE, TABLE.replace(old, new))
    assert [each.verdict for each in verdicts if each.function == "table"] == expected


@pytest.mark.parametrize(("value", "expected"), [("1.00", []), ("2.0", ["different"])])
def test_the_first_values_of_a_public_global_count_though_it_is_only_written(value, expected):
    before = """memref.global @state : memref<f32> = dense<1.0>
    func.func @set(%x: f32) {
      %state = memref.get_global @state : memref<f32>
      memref.store %x, %state[] : memref<f32>
      return
    }"""
    verdicts = affine_lsp.verify(before, before.replace("1.0", value))
    assert [each.verdict for each in verdicts] == ["equivalent", *expected]


def test_a_function_that_has_become_private_is_named():
    (verdict,) = affine_lsp.verify(TABLE, TABLE.replace("func.func", "func.func private"))
    assert verdict.message.endswith("its signature has changed: it is now private")


@pytest.mark.parametrize(("linkage", "is_forwarded"), [("weak", False), ("linkonce_odr", True)])
def test_no_edit_relies_on_the_body_of_a_weak_function(linkage, is_forwarded):
    text = f"""func.func @hook(%A: memref<f32>)
        attributes {{llvm.linkage = #llvm.linkage<{linkage}>}} {{
      return
    }}
    func.func @f(%A: memref<f32>, %x: f32) -> f32 {{
      affine.store %x, %A[] : memref<f32>
      func.call @hook(%A) : (memref<f32>) -> ()
      %y = affine.load %A[] : memref<f32>
      return %y : f32
    }}"""
    assert ("return %x" in affine_lsp.fix(text)) == is_forwarded


def test_too_many_writes_to_buffers_that_may_overlap_end_the_proof():
    count = 110  # Each write may change the other 109 buffers.
    made = "".join(f"%b{n} = func.call @make() : () -> memref<f32>\n" for n in range(count))
    stores = "".join(f"affine.store %y, %b{n}[] : memref<f32>\n" for n in range(count))
    before = f"""func.func private @make() -> memref<f32>
    func.func @f(%x: f32, %z: f32) {{
      %y = arith.addf %x, %z : f32
      {made}{stores}return
    }}"""
    verdict = affine_lsp.verify(before, before.replace("%x, %z :", "%z, %x :"))[-1]
    assert verdict.verdict == "unknown"
    assert "limit of 10,000 writes" in verdict.message


def test_too_many_reads_by_unknown_ops_end_the_proof(monkeypatch):
    monkeypatch.setattr(dispatch, "MAX_READS", 100)
    ops = "".join(
        f'%b{n} = memref.alloc() : memref<f32>\n"my.op"(%b{n}, %y) : (memref<f32>, f32) -> ()\n'
        for n in range(20)
    )
    before = f"func.func @f(%x: f32, %z: f32) {{\n%y = arith.addf %x, %z : f32\n{ops}return\n}}"
    after = before.replace("%x, %z :", "%z, %x :")
    (verdict,) = affine_lsp.verify(before, after)
    assert verdict.verdict == "unknown"
    assert "limit of 100 reads" in verdict.message
