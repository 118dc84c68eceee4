"""One finding for one fact, its quick fixes, kept signatures, and what titles assume."""

import pytest

import affine_lsp
from affine_lsp.features.layouts import layout_actions, layout_lines
from affine_lsp.features.setting_entries import ListEntry
from affine_lsp.features.wording.prose import plain
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import apply_splices
from tests.permissive import PERMISSIVE
from tests.transforms.normalization.support import TILED, TILES

DOWNSTREAM = f"""{TILES}func.func @k(%x: memref<8xf32>) -> {TILED} {{
  %t = memref.alloc() : {TILED}
  "zlow.stick"(%x, %t) : (memref<8xf32>, {TILED}) -> ()
  affine.for %i = 0 to 2 {{
    "zlow.stick"(%x, %t) : (memref<8xf32>, {TILED}) -> ()
  }}
  return %t : {TILED}
}}
"""
SHIFTED = "memref<8xf32, affine_map<(i)[s] -> (i + s)>>"
TWO_SYMBOLS = f"""func.func @f(%p: index, %q: index, %c: i1) {{
  %a = memref.alloc()[%p] : {SHIFTED}
  %b = memref.alloc()[%q] : {SHIFTED}
  %either = arith.select %c, %a, %b : {SHIFTED}
  return
}}
"""


def actions_at(text, mark, settings=None):
    offset = text.index(mark)
    return layout_actions(Document(text, settings), offset, offset)


def codes_in(text, **settings):
    return [found.code for found in affine_lsp.check(text, settings)]


def test_an_op_is_reported_once_for_a_buffer():
    (found,) = affine_lsp.check(DOWNSTREAM)
    assert found.message.startswith("zlow.stick, here and in 1 more place, keeps %t from being")
    assert [related.start.line for related in found.related] == [3, 6]


def test_each_op_name_has_its_finding():
    text = DOWNSTREAM.replace("stick", "unstick", 1)
    assert codes_in(text) == ["non-normalizable-op"] * 2


def test_the_buffer_is_marked_if_the_op_is_not():
    assert codes_in(DOWNSTREAM, ignore=["non-normalizable-op"]) == ["normalization-blocked"]


def test_one_quick_fix_lists_the_op():
    listing = actions_at(DOWNSTREAM, '"zlow.stick"')[0]
    assert (listing.kind, listing.preferred) == ("quickfix", False)
    assert listing.setting == ListEntry("normalizable-ops", "zlow.stick")
    assert codes_in(DOWNSTREAM, normalizable_ops=["zlow.stick"]) == ["normalizable-memref"]


@pytest.mark.parametrize("above", ["", "  // affine-lsp: ignore[dead-store]\n", "  // why\n"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_other_adds_an_ignore_comment(above, line_end):
    text = DOWNSTREAM.replace('  "zlow', f'{above}  "zlow', 1).replace("\n", line_end)
    edited = apply_splices(text, actions_at(text, '"zlow.stick"')[1].splices())
    assert codes_in(edited) == []
    assert edited.count("\n") == edited.count(line_end)
    assert ('dead-store]\n  "zlow' in edited.replace("\r", "")) == ("dead-store" in above)


FOR_C = "attributes {llvm.emit_c_interface}"
BODY = "{\n  return\n}"


@pytest.mark.parametrize(
    "declaration",
    [
        f"func.func private @f({TILED})",
        f"func.func private @f() -> {TILED}",
        f'"func.func"() <{{function_type = ({TILED}) -> (), sym_name = "f", '
        'sym_visibility = "private"}> ({}) : () -> ()',
        f"memref.global @f : {TILED}",
        f'memref.global "private" @f : {TILED}',
    ],
)
def test_what_is_defined_elsewhere_keeps_its_type(declaration):
    text = TILES + declaration
    assert affine_lsp.fix(text, PERMISSIVE) != text
    assert affine_lsp.fix(text) == text
    assert affine_lsp.check(text) == []
    reason = "@f is defined elsewhere, so its type cannot change"
    assert [action.disabled for action in actions_at(text, "memref<8")] == [reason]


@pytest.mark.parametrize(
    ("declaration", "change"),
    [
        (f"func.func @f(%m: {TILED}) {BODY}", "signature"),
        (f"func.func nested @f(%m: {TILED}) {BODY}", "signature"),
        (
            f"func.func private @f(%m: {TILED}) {FOR_C} {BODY}",
            "signature",
        ),
        (f"memref.global @f : {TILED} = uninitialized", "type"),
    ],
)
def test_only_an_action_changes_what_other_files_may_use_and_it_says_so(declaration, change):
    text = TILES + declaration
    assert affine_lsp.fix(text) == text
    (finding,) = affine_lsp.check(text)
    assert not finding.fixable
    assert finding.message.endswith("so fix leaves it (keep-public-signatures)")
    (action,) = actions_at(text, "memref<8")
    assert action.title.endswith(f"(changes the public {change} of @f)")
    assert apply_splices(text, action.splices()) == affine_lsp.fix(text, PERMISSIVE) != text


def test_a_private_signature_changes():
    text = f"{TILES}func.func private @f(%m: {TILED}) {BODY}"
    assert "@f(%m: memref<2x4xf32>)" in affine_lsp.fix(text)


@pytest.mark.parametrize("mark", ["%a =", "%b =", "%either"])
def test_every_buffer_of_a_group_names_all_that_is_assumed(mark):
    assumed = "assumes that %p and %q are not negative"
    hover = layout_lines(Document(TWO_SYMBOLS).value_at(TWO_SYMBOLS.index(mark)))
    assert actions_at(TWO_SYMBOLS, mark)[0].title.endswith(f"({assumed})")
    assert assumed in plain(hover[1])


def test_the_action_for_the_module_names_all_that_is_assumed():
    text = TWO_SYMBOLS.replace("  %either = arith.select %c, %a, %b", "  memref.dealloc %a")
    one, every = (action.title for action in actions_at(text, "%a ="))
    assert one.endswith("(assumes that %p is not negative)")
    assert every.endswith("(assumes that %p and %q are not negative)")
