import pytest

from affine_lsp import fix
from affine_lsp.features.layouts import actions, layout_actions, layout_lines
from affine_lsp.features.wording.prose import plain
from affine_lsp.ir.document import Document
from affine_lsp.settings import Settings
from affine_lsp.syntax.spans import Splice, apply_splices
from tests.permissive import PERMISSIVE
from tests.transforms.normalization.support import TILED, TILES, findings_of, normalized

MODULE = f"""{TILES}\
func.func @main(%public: {TILED}) {{
  %local = memref.alloc() : memref<6xf32, #tiles>
  %held = memref.alloc() : {TILED}
  affine.for %i = 0 to 6 {{
    %v = affine.load %public[%i] : {TILED}
    affine.store %v, %local[%i] : memref<6xf32, #tiles>
  }}
  other.touch %held
  return
}}
"""
LOCAL = "Normalize %local to memref<2x4xf32>"
PUBLIC = "Normalize %public to memref<2x4xf32> (changes the public signature of @main)"
LIST = "List other.touch under normalizable-ops in affine-lsp.toml"
IGNORE = "Ignore non-normalizable-op here"
ALL = "Normalize all 2 layouts in the module (changes the public signature of @main)"


def actions_at(mark, text=MODULE):
    offset = text.index(mark)
    return layout_actions(Document(text, PERMISSIVE), offset, offset)


def hover_at(mark, text=MODULE):
    return plain("\n".join(layout_lines(Document(text).value_at(text.index(mark))))).splitlines()


@pytest.mark.parametrize(
    ("mark", "titles"),
    [
        ("%local =", [LOCAL, ALL]),
        ("memref.alloc", [LOCAL, ALL]),
        ("%local[", [LOCAL, ALL]),
        ("  affine.store", [LOCAL, ALL]),
        ("%public:", [PUBLIC, ALL]),
        ("@main", [PUBLIC, ALL]),
        ("other.touch", [LIST, IGNORE, "Normalize %held", ALL]),
        ("affine.for", []),
        ("return", []),
    ],
)
def test_what_the_cursor_is_offered(mark, titles):
    assert [action.title for action in actions_at(mark)] == titles


def test_a_selection_is_offered_each_of_its_buffers():
    offered = layout_actions(Document(MODULE), MODULE.index("affine.for"), MODULE.index("  other"))
    assert [action.title for action in offered] == [PUBLIC, LOCAL, ALL]


def test_the_quick_fix_answers_its_diagnostic_and_changes_one_buffer():
    action = actions_at("%local[")[0]
    answered = [f for f in findings_of(Document(MODULE)) if f.span == action.span]
    assert (action.kind, action.preferred) == ("quickfix", True)
    assert [finding.code for finding in answered] == [action.code]
    assert apply_splices(MODULE, action.splices()) == MODULE.replace(
        "memref<6xf32, #tiles>", "memref<2x4xf32>"
    ).replace("%local[%i]", "%local[%i floordiv 4, %i mod 4]")


def test_all_in_the_module_is_what_fix_does():
    assert apply_splices(MODULE, actions_at("%local =")[1].splices()) == normalized(MODULE)


def test_a_blocked_buffer_gets_the_reason():
    assert actions_at("%held")[0].disabled == "other.touch uses it (line 9)"


def test_a_title_names_the_external_function():
    text = f"{TILES}func.func private @far({TILED})\n"
    assert actions_at("@far", text)[0].title.endswith("(changes the external signature of @far)")


def test_hovers():
    assert hover_at("%local[") == [
        "Can be normalized: memref<6xf32, #tiles> becomes memref<2x4xf32>",
        "- [i] goes to [i floordiv 4, i mod 4]",
        "- 2 of its 8 elements (8 B) are padding",
    ]
    assert hover_at("%held")[0] == "Cannot be normalized: other.touch uses it (line 9)"
    assert hover_at("%v") == []


def test_a_view_that_gets_no_diagnostic_still_explains_itself():
    text = "func.func private @f(%m: memref<4xf32, strided<[?]>>) {\n  return\n}"
    assert "depends on run-time values" in hover_at("%m", text)[0]


def test_fix_leaves_what_is_ignored_or_not_wanted():
    ignored = MODULE.replace("  %local", "  // affine-lsp: ignore[normalizable-memref]\n  %local")
    document = Document(MODULE, PERMISSIVE)
    actions.normalize_all(document, lambda offset: offset < document.text.index("%local"))
    for text in (normalized(ignored), document.text):
        assert "%local[%i] :" in text
        assert "%public[%i floordiv 4" in text


def test_the_setting_has_no_say_on_known_ops():
    text = MODULE.replace("other.touch %held", f"memref.copy %held, %held : {TILED} to {TILED}")
    findings = findings_of(Document(text, Settings(normalizable_ops=("*",))))
    assert "non-normalizable-op" in [finding.code for finding in findings]


def test_a_refused_group_does_not_cost_the_others(monkeypatch):
    def spoiling(document, groups):
        groups = list(groups)
        names = [head.value.name for group in groups for head in group.heads]
        end = document.text.index("return")
        return normalizing(document, groups) + [Splice(end, end, "%")] * ("%local" in names)

    normalizing = actions.normalizing
    monkeypatch.setattr(actions, "normalizing", spoiling)
    text = normalized(MODULE)
    assert "%local[%i] :" in text
    assert "%public[%i floordiv 4" in text


def test_a_section_with_errors_stays_while_the_one_before_it_shrinks():
    broken = f"// -----\n{MODULE.replace('  return', '  %x = arith.addf')}"
    assert fix(MODULE + broken).endswith(broken)
    assert "@main(%public: memref<2x4xf32>)" in fix(MODULE + broken, PERMISSIVE)
