"""Every normalization that is offered gives an edit, and MLIR accepts it."""

import pytest

from affine_lsp.features.layouts import layout_actions
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import apply_splices
from tests.execution.mlir_tools import mlir_opt
from tests.syntax.breakages import rejections
from tests.syntax.reading import errors_of
from tests.transforms.normalization.support import FOLDER, normalized

TEXTS = {path.stem: path.read_text() for path in sorted((FOLDER / "resolved").glob("*.mlir"))}
BLOCKED = ("symbol_dim_select", "symbol_index_cast_layout", "size_of_a_cast_in_a_loop")


@pytest.mark.mlir
@pytest.mark.parametrize("is_generic", [False, True])
@pytest.mark.parametrize("name", TEXTS)
def test_each_action_gives_valid_mlir(name, is_generic):
    text = (
        mlir_opt(TEXTS[name], ["--mlir-print-op-generic"]).decode() if is_generic else TEXTS[name]
    )
    offered = layout_actions(Document(text), 0, len(text))
    actions = [action for action in offered if action.title.startswith("Normalize")]
    versions = [apply_splices(text, action.splices()) for action in actions if not action.disabled]
    assert actions
    assert bool(versions) == (name not in BLOCKED)
    assert not any(rejections([text, normalized(text), *versions]))


def test_a_grouped_result_is_copied_once():
    assert (
        "    %r_index1 = affine.apply affine_map<(d0) -> (d0)>(%r#1)\n"
        "    affine.store %a, %T[%r_index1 floordiv 4, %r_index1 mod 4] : memref<2x4xf32>\n"
    ) in normalized(TEXTS["grouped_result"])


@pytest.mark.mlir
@pytest.mark.parametrize("subscripts", ["%r#0, %r#1", "%r#1, %r#1", "%r + %r#0, 0", "%r#1, %r"])
def test_subscripts_with_one_group_twice_are_errors_where_mlir_fails(subscripts):
    text = f"""func.func @f(%m: memref<8x8xf32>, %n: index) {{
      %r:2 = affine.delinearize_index %n into (8, 8) : index, index
      %v = affine.load %m[{subscripts}] : memref<8x8xf32>
      return
    }}"""
    assert [bool(errors_of(text))] == rejections([text])


def test_an_aliased_signature_is_written_out():
    flat = "memref<2x4xf32>"
    text = normalized(TEXTS["aliased_signature"])
    assert text.count(f"function_type = ({flat}, f32, {flat}) -> {flat},") == 2
    assert "!" not in text
