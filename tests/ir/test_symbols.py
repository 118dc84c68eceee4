"""References resolve by MLIR's scoping rules, and no user of a symbol goes unseen."""

import pytest

from affine_lsp.ir.callers import callers_of
from affine_lsp.ir.document import Document
from affine_lsp.ir.symbols import definitions_in, symbol_users
from affine_lsp.syntax.lexemes import symbol_name
from affine_lsp.syntax.spans import Splice
from tests.execution.mlir_tools import mlir_opt

NESTED = """module attributes {gpu.container_module} {
  func.func private @k(%a: memref<4xf32>) {
    return
  }
  gpu.module @kernels {
    gpu.func @k(%a: memref<4xf32>, %n: index)
        workgroup(%w: memref<4xf32, #gpu.address_space<workgroup>>) kernel {
      gpu.return
    }
  }
  module @library {
    func.func private @k(%a: memref<4xf32>) {
      return
    }
    func.func @user(%inner: memref<4xf32>) {
      func.call @k(%inner) : (memref<4xf32>) -> ()
      return
    }
  }
  func.func @main(%m: memref<4xf32>, %n: index, %size: index) {
    gpu.launch_func @kernels :: @"k" blocks in (%size, %size, %size)
      threads in (%size, %size, %size) args(%m : memref<4xf32>, %n : index)
    return
  }
}
"""
CALLEE = """func.func private @g(%a: memref<4xf32>) {
  return
}
"""
CALL = "func.call @g(%m) : (memref<4xf32>) -> ()"


def definitions(document):
    found = definitions_in(document.scope(document.tree.sections[-1]))
    return {"::".join(path): op for path, (op,) in found.items()}


def caller(line):
    return f"func.func @f(%m: memref<4xf32>) {{\n  {line}\n  return\n}}\n"


def callers(text):
    return callers_of(definitions(Document(text))["@g"])


@pytest.mark.parametrize("is_generic", [False, pytest.param(True, marks=pytest.mark.mlir)])
def test_each_of_three_functions_of_one_name_has_its_own_callers(is_generic):
    text = mlir_opt(NESTED, ["--mlir-print-op-generic"]).decode() if is_generic else NESTED
    found = definitions(Document(text))
    assert list(found) == ["@k", "@kernels::@k", "@library::@k", "@library::@user", "@main"]
    outer, kernel, inner = (callers_of(found[path]) for path in list(found)[:3])
    assert (outer.calls, outer.is_complete) == ((), True)
    assert [call.op.parent for call in inner.calls] == [found["@library::@user"]]
    (launch,) = kernel.calls
    assert [value.number for value in launch.arguments] == [0, 1]
    assert (kernel.unknown, kernel.is_complete) == ((), False)


@pytest.mark.parametrize(
    ("aliases", "line"),
    [
        ("", CALL),
        ("", CALL.replace("@g", '@"\\67"')),
        ("#c = @g\n", '"func.call"(%m) <{callee = #c}> : (memref<4xf32>) -> ()'),
        ("#c = @g\n#d = #c\n", '"func.call"(%m) {"callee" = #d} : (memref<4xf32>) -> ()'),
    ],
)
def test_a_call_is_seen_however_it_is_spelled(aliases, line):
    found = callers(aliases + CALLEE + caller(line))
    assert [call.arguments[0].name for call in found.calls] == ["%m"]
    assert found.is_complete


@pytest.mark.parametrize(
    ("before", "line"),
    [
        ("", "%p = func.constant @g : (memref<4xf32>) -> ()"),
        ("", '"acme.spawn"(%m, %m) {entry = @g} : (memref<4xf32>, memref<4xf32>) -> ()'),
        ("", "acme.table [@other, @g]"),
        ("", CALL.replace(" :", " {on_error = @g} :")),
        ("", '"func.call"(%m) <{callee = @g, tail = true}> : (memref<4xf32>) -> ()'),
        ("", "func.call @g(%m : (memref<4xf32>) -> ()"),
        ("#targets = [@g]\n#config = {run = #targets}\n", "acme.run {config = #config}"),
        ("acme.export @g\n", CALL),
        ("module @inner {\n  acme.import @g\n}\n", CALL),
        ("module @inner attributes {acme.entry = @g} {\n}\n", CALL),
    ],
)
def test_a_user_that_is_not_understood_is_an_unknown_caller(before, line):
    found = callers(before + CALLEE + caller(line))
    assert found.unknown
    assert not found.is_complete


def test_a_function_that_was_dumped_alone_may_have_callers():
    assert not callers("// -----// IR Dump After CSE (cse) //----- //\n" + CALLEE).is_complete


def test_a_call_through_an_alias_is_seen_as_soon_as_it_is_typed():
    document = Document("#c = @g\n" + CALLEE + caller(CALL))
    assert len(callers_of(definitions(document)["@g"]).calls) == 1
    at = document.text.index(CALL)
    document.edit(Splice(at, at, '"func.call"(%m) <{callee = #c}> : (memref<4xf32>) -> ()\n  '))
    assert len(callers_of(definitions(document)["@g"]).calls) == 2


def test_a_global_is_found_through_an_alias_and_quoted_keys():
    document = Document(
        '#n = @g\n"memref.global"() {"sym_name" = "g", "type" = memref<4xf32>} : () -> ()\n'
        + caller('%r = "memref.get_global"() <{name = #n}> : () -> memref<4xf32>')
    )
    assert [op.name for op in symbol_users(definitions(document)["@g"])] == ["memref.get_global"]


@pytest.mark.parametrize(
    ("first", "second"),
    [("@a.b", '@"a\\2Eb"'), ('@"é"', '@"\\C3\\A9"'), ('@"a\\""', '"a\\22"'), ('@"\\n"', '@"\\0A"')],
)
def test_escapes_do_not_make_another_name(first, second):
    assert symbol_name(first) == symbol_name(second)
