"""What `fix` and saving leave alone, and what they say about it."""

import pytest

from affine_lsp.features.actions import actions_in, fix_all_action
from affine_lsp.features.fixing import fix_document
from affine_lsp.ir.document import Document
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.syntax.spans import apply_splices

UNFINISHED = """func.func @k(%A: memref<8xf32>, %B: memref<8xf32>) {
  %tmp = memref.alloc() : memref<8xf32>
  affine.for %i = 0 to 8 {
    %a = affine.load %A[%i] : memref<8xf32>
    %s = arith.mulf %a, %a : f32
    %e = math.exp %s : f32
    affine.store %e, %tmp[%i] : memref<8xf32>
  }
  // TODO: a second loop reads %tmp
  return
}
"""
UNDEFINED = "%bad = arith.addf %x, %missing : f32"


def saved(text):
    return apply_splices(text, fix_all_action(Document(text)).splices())


def fixed(text):
    document = Document(text)
    notes = fix_document(document)
    return document.text, notes


def function(name, extra=""):
    """Its second load is redundant."""
    return f"""func.func @{name}(%a: memref<8xf32>) -> f32 {{
  %x = affine.load %a[0] : memref<8xf32>
  %y = affine.load %a[0] : memref<8xf32>
  %s = arith.addf %x, %y : f32
  {extra}
  return %s : f32
}}
"""


def forwarded(text):
    return text.replace("  %y = affine.load %a[0] : memref<8xf32>\n", "").replace("%y", "%x")


def call(name, operand="%a"):
    return f"%r = func.call @{name}({operand}) : (memref<8xf32>) -> f32"


def test_saving_keeps_a_loop_whose_result_is_not_used_yet():
    assert saved(UNFINISHED) == UNFINISHED
    assert "affine.for" not in fixed(UNFINISHED)[0]


def test_saving_replaces_a_load_but_keeps_the_store_and_the_buffer_that_it_orphans():
    load = "    %t = affine.load %tmp[%i] : memref<8xf32>\n"
    use = "    affine.store %t, %B[%i] : memref<8xf32>\n"
    before = UNFINISHED.replace("  }\n", f"{load}{use}  }}\n")
    assert saved(before) == before.replace(load, "").replace("store %t,", "store %e,")


def test_saving_keeps_a_new_loop_whose_load_has_no_use_yet():
    loop = "affine.for %i = 0 to 8 {\n%new = affine.load %a[0] : memref<8xf32>\n}"
    assert saved(function("f", loop)) == forwarded(function("f", loop))


def test_saving_keeps_an_overwritten_store():
    text = function("f", "affine.store %s, %a[1] : memref<8xf32>\n" * 2)
    assert saved(text) == forwarded(text)


def test_an_error_holds_back_its_own_function_only():
    broken, good = function("broken", UNDEFINED), function("good")
    note = "`@broken` (lines 1 to 7) was left untouched because it has errors"
    assert fixed(broken + good) == (broken + forwarded(good), [note])
    assert saved(broken + good) == broken + forwarded(good)


def test_an_error_holds_back_all_callers_but_no_callee_of_a_sound_call():
    held = (
        function("broken", f"{call('leaf')}\n{UNDEFINED}")
        + function("caller", call("broken"))
        + function("outermost", call("caller"))
    )
    text, notes = fixed(f"module {{\n{function('leaf')}{held}}}")
    assert text == f"module {{\n{forwarded(function('leaf'))}{held}}}"
    assert len(notes) == 3
    assert notes[2].endswith("untouched because it depends on `@broken`, which has errors")


def test_a_call_that_cannot_be_read_holds_back_its_callee():
    held = function("leaf") + function("broken", call("leaf", "%a %a"))
    assert fixed(held + function("good"))[0] == held + forwarded(function("good"))


def test_a_layout_that_a_broken_function_shares_is_not_normalized():
    kind = "memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>"
    held = f"""func.func private @leaf(%t: {kind}) {{
      return
    }}
    func.func private @broken(%t: {kind}, %x: f32) {{
      call @leaf(%t) : ({kind}) -> ()
      {UNDEFINED}
      return
    }}
    """
    alone = f"func.func private @alone(%t: {kind}) {{\n  return\n}}\n"
    assert fixed(held + alone)[0] == held + alone.replace(kind, "memref<2x4xf32>")


@pytest.mark.parametrize("fault", ["#map = affine_map<(d0) -> (d1)>\n", "}\n"])
def test_an_error_outside_all_functions_holds_back_everything(fault):
    text = fault + function("good")
    assert fixed(text) == (
        text,
        ["left untouched because it has errors; `affine-lsp check` lists them"],
    )


def test_the_action_for_a_function_with_an_error_does_what_its_quick_fixes_do():
    text = function("f", UNDEFINED)
    (action,) = actions_in(Document(text), 0, 0)
    assert apply_splices(text, action.splices()) == forwarded(text)


def test_a_limit_is_named_with_its_line_in_the_result():
    loops = "".join(f"affine.for %i{k} = 0 to 2 {{ " for k in range(30))
    deep = f"{loops}\naffine.store %s, %a[%i29] : memref<8xf32>\n{'}' * 30}"
    text, notes = fixed(function("f", deep))
    assert text == forwarded(function("f", deep))
    assert (
        "line 5 of the result: the search for dead stores was skipped here: "
        "loops are nested deeper than the limit of 24"
    ) in notes


@pytest.mark.parametrize(
    ("target", "note"),
    [
        ("forwarding.findings.reuse_of", "line 4: the search for redundant loads was skipped"),
        ("fixing.fusing.paying_verdict", "line 3: fusion was skipped"),
    ],
)
def test_a_budget_that_runs_out_is_named_once(monkeypatch, target, note):
    def run_out(*_, **__):
        raise OutOfBudget("the budget ran out")

    monkeypatch.setattr(f"affine_lsp.features.{target}", run_out)
    text = UNFINISHED.replace("%e, %tmp", "%e, %B").replace("%tmp = memref", "// memref")
    assert fixed(text) == (text, [f"{note} here: the budget ran out"])
