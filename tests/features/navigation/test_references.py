import re

import pytest

from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.navigation.names import names_between
from affine_lsp.features.navigation.references import (
    definition_at,
    occurrences_at,
    renamable_at,
    rename,
)
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import apply_splices
from tests.execution.mlir_tools import mlir_opt
from tests.features.navigation.marks import at_cursor
from tests.syntax.reading import KERNELS

# The occurrences of one thing stand between « and »; its definition between «« and »».
CASES = {
    "induction variable": """
        func.func @f(%m: memref<8xf32>) {
          affine.for ««%i»» = 0 to 8 {  // not this %i
            %v = affine.load %m[«%i» + «%i»] {note = "%i"} : memref<8xf32>
          }
          affine.for %i = 0 to 8 {
            %i2 = affine.load %m[%i] : memref<8xf32>
          }
          return
        }""",
    "argument": """
        func.func @f(««%n»»: index) -> index { return «%n» : index }
        func.func @g(%n: index) -> index { return %n : index }""",
    "result named like one in an earlier nest": """
        func.func @f() -> i32 {
          affine.for %i = 0 to 8 { %0 = arith.constant 1 : i32 }
          ««%0»» = arith.constant 2 : i32
          return «%0» : i32
        }""",
    "several results": """
        ««%p»»:2 = "some.op"() : () -> (i32, i32)
        %s = arith.addi «%p»#0, «%p»#1 : i32""",
    "block argument used above": """
        func.func @f(%x: i32) -> i32 {
          cf.br ^first(%x : i32)
        ^second:
          return «%y» : i32
        ^first(««%y»»: i32):
          cf.br ^second
        }""",
    "bound by an unknown op": """
        tile.iterate (««%i»» = 0 to 8) order(«%i») {
          tile.use «%i»
        }""",
    "in a broken op": """
        func.func @f(««%m»»: memref<8xf32>) {
          %v = affine.load «%m»[
          return
        }""",
    "function": """
        module {
          func.func private ««@g»»()
          func.func @f() attributes {after = «@g»} {
            call «@g»() : () -> ()
            "func.call"() <{callee = «@"g"»}> : () -> ()
            return
          }
        }
        module { func.func private @g() }""",
    "generic function": """
        "func.func"() ({
          "func.call"() {callee = «@f»} : () -> ()
          "func.return"() : () -> ()
        }) {function_type = () -> (), sym_name = ««"f"»»} : () -> ()""",
    "nested symbol": """
        gpu.module @kernels {
          gpu.func ««@run»»() kernel { gpu.return }
        }
        func.func @run(%n: index) {
          gpu.launch_func @kernels::«@run» blocks in (%n, %n, %n) threads in (%n, %n, %n)
          return
        }""",
    "function of another dialect": """
        llvm.func @f() {
          llvm.call «@g»() : () -> ()
          llvm.return
        }
        llvm.func ««@g»»()""",
    "alias": """
        ««#map»» = affine_map<(d0) -> (d0 + 1)>
        #map1 = «#map»
        func.func private @f(memref<8xf32, «#map»>, memref<8xf32, #map1>)
        // -----
        #map = affine_map<(d0) -> (d0)>""",
    "type alias": """
        ««!row»» = memref<8xf32>
        func.func private @f(«!row») -> «!row»""",
    "label": """
        func.func @f() {
          scf.execute_region {
            cf.br ^next
          ^next:
            scf.yield
          }
          cf.br «^next»
        ««^next»»:
          cf.br «^next»
        }""",
}


def unmarked(case):
    text, spans = "", []
    for position, piece in enumerate(re.split("(«+[^»]*»+)", case)):
        plain = piece.strip("«»")
        if position % 2:
            spans.append(((len(text), len(text) + len(plain)), piece.startswith("««")))
        text += plain
    return text, spans


@pytest.mark.parametrize("name", CASES)
def test_every_occurrence_leads_to_the_definition_and_to_the_others(name):
    text, spans = unmarked(CASES[name])
    document = Document(text)
    (definition,) = (span for span, is_definition in spans if is_definition)
    for (start, end), _ in spans:
        for offset in (start, start + 1, end):
            assert definition_at(document, offset) == definition
            assert occurrences_at(document, offset) == spans
            assert renamable_at(document, offset) == (start, end)


@pytest.mark.parametrize("name", CASES)
def test_rename_changes_exactly_the_occurrences(name):
    text, spans = unmarked(CASES[name])
    expected = re.sub(
        "«+(.)[^»]*»+", lambda found: '"new"' if found[1] == '"' else found[1] + "new", CASES[name]
    )
    assert apply_splices(text, rename(Document(text), spans[0][0][0], "new")) == expected


@pytest.mark.parametrize(
    "marked", ["// |%x\n%x = a.b", 'a.b "|%x"', "a.b |%undefined", "a.b |#other.attribute", "|a.b"]
)
def test_nothing_to_navigate(marked):
    document, offset = at_cursor(marked)
    assert definition_at(document, offset) is None
    assert occurrences_at(document, offset) == []
    with pytest.raises(EditRefused, match="only a value, symbol, alias or block"):
        rename(document, offset, "new")


SCOPES = """\
#a = 1
#b = 2
func.func private @g()
func.func @f(%arg: index) {
  affine.for %early = 0 to 8 {
  }
  %one, %two = "some.op"() : () -> (index, index)
  %sum = affine.for %i = 0 to 8 iter_args(%carried = %one) -> index {
    unknown.op {
      %hidden = arith.addi %i, %i : index
    }
    affine.yield %carried : index
  }
  cf.br ^x
^x:
  cf.br ^y
^y:
  return
}
"""


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("%one", "%two", 7),
        ("%two", "%one", 7),
        ("%one", "arg", 4),
        ("%arg", "early", 5),
        ("%i", "one", 7),
        ("%i", "carried", 8),
        ("%i", "hidden", 10),
        ("%hidden", "i", 8),
        ("#a", "b", 2),
        ("@g", "f", 4),
        ("^x", "y", 17),
    ],
)
def test_rename_refuses_a_collision(old, new, line):
    with pytest.raises(EditRefused, match=f"is already in use on line {line}$"):
        rename(Document(SCOPES), SCOPES.index(old), new)


@pytest.mark.parametrize(("old", "new"), [("%early", "%one"), ("%one", "%early"), ("%sum", "%i")])
def test_rename_allows_a_name_that_is_out_of_scope(old, new):
    text = re.sub(r".*\^.*\n", "", SCOPES)
    splices = rename(Document(text), text.index(old), new)
    assert apply_splices(text, splices) == text.replace(old, new)


@pytest.mark.parametrize(
    ("old", "new"), [("%one", "1st"), ("%one", "a b"), ("%one", ""), ("#a", "x.y"), ("@g", "é")]
)
def test_rename_refuses_what_is_not_a_name(old, new):
    with pytest.raises(EditRefused, match="is not a valid name"):
        rename(Document(SCOPES), SCOPES.index(old), new)


def test_rename_refuses_when_a_use_lies_past_a_limit():
    text = "%x = a.b\n" + "a.c {\n" * 70 + "a.d %x\n" + "}\n" * 70
    with pytest.raises(EditRefused, match="line 72, which cannot be read"):
        rename(Document(text), 0, "y")


@pytest.mark.mlir
@pytest.mark.parametrize("name", KERNELS)
def test_renaming_every_value_alias_and_label_leaves_the_same_program(name):
    document = Document(KERNELS[name])
    for number in range(len(list(names_between(document.text, 0, len(document.text))))):
        found = list(names_between(document.text, 0, len(document.text)))[number]
        if found.sigil != "@" and "renamed" not in found.text:
            for splice in reversed(rename(document, found.span.start, f"renamed{number}")):
                document.edit(splice)
    assert not re.search(r"[%#!^](?!renamed)", document.text)
    assert mlir_opt(document.text, []) == mlir_opt(KERNELS[name], [])
