"""Large input is read; input past a limit gets one finding that names the limit."""

import pytest

from affine_lsp.features.errors import errors_in
from affine_lsp.ir import document as documents
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import Splice
from tests.syntax.reading import errors_of, findings_of


def function(body):
    return f"func.func @f(%m: memref<8xf32>, %n: index) {{\n{body}\nreturn\n}}\n"


def load(subscript):
    return function(f"%v = affine.load %m[{subscript}] : memref<8xf32>")


def nest(depth):
    return function(
        "".join(f"affine.for %i{k} = 0 to 2 {{\n" for k in range(depth)) + "}\n" * depth
    )


def chain(first, step):
    links = "".join(step.format(k + 1, k, max(k - 1, 0)) + "\n" for k in range(150))
    last = "%v = affine.load %m[%a150] : memref<8xf32>"
    return function(f"affine.for %i = 0 to 2 {{\n%a0 = {first}\n{links}{last}\n}}")


PAST_A_LIMIT = {
    "loops": lambda: nest(2000),
    "modules": lambda: "module {\n" * 2000 + "}\n" * 2000,
    "parentheses": lambda: load("(" * 5000 + "%n" + ")" * 5000),
    "signs": lambda: load("-" * 5000 + "%n"),
    "sum": lambda: load(" + ".join(["%n"] * 3000)),
    "divisions": lambda: load("%n" + " floordiv 2" * 65),
    "map": lambda: f"#m = affine_map<(d) -> (d{' mod 7' * 1000})>",
    "types": lambda: function(f'%a = "x.y"() : () -> {"memref<1x" * 3000}f32{">" * 3000}'),
    "attributes": lambda: function(f'"x.y"() {{a = {"[" * 3000}{"]" * 3000}}} : () -> ()'),
    "tokens": lambda: function(f"%a = memref.alloc({'%n, ' * 50_000}%n) : memref<f32>"),
    "aliases": lambda: "#a0 = 1\n" + "".join(f"#a{k + 1} = #a{k}\n" for k in range(64)),
}
WITHIN_THE_LIMITS = {
    "loops": lambda: nest(64),
    "divisions": lambda: load("(" * 60 + "%n" + ") floordiv 2" * 60),
    "elements": lambda: f"memref.global @g : memref<800000xf32> = dense<[{'1.0, ' * 799_999}1.0]>",
    "blob": lambda: function(f'%c = arith.constant dense<"0x{"AB" * 2**21}"> : tensor<524288xf32>'),
    "unknown op's list": lambda: function(f"x.y [{'1, ' * 10**6}1]"),
    "one line": lambda: function("affine.for %i = 0 to 2 { affine.for %j = 0 to 2 { } } " * 1000),
    "comparisons": lambda: function("x.y " + "a<" * 20_000),
    "blocks": lambda: function("".join(f"cf.br ^b{k}\n^b{k}:\n" for k in range(2000))),
    "shared operands": lambda: chain(
        "affine.apply affine_map<(d) -> (d)>(%i)",
        "%a{} = affine.apply affine_map<(d, e) -> (d + e)>(%a{}, %a{})",
    ),
    "shared symbols": lambda: chain(
        "arith.constant 1 : index", "%a{} = arith.addi %a{}, %a{} : index"
    ),
    "doubling types": lambda: (
        "!t0 = f32\n" + "".join(f"!t{k + 1} = (!t{k}, !t{k}) -> ()\n" for k in range(60))
    ),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_past_a_limit(name):
    ((_, code, message),) = errors_of(PAST_A_LIMIT[name]())
    assert code == "analysis-skipped"
    assert "limit of" in message


@pytest.mark.parametrize("name", WITHIN_THE_LIMITS)
def test_within_the_limits(name):
    assert errors_of(WITHIN_THE_LIMITS[name]()) == []


@pytest.mark.parametrize("piece", ["{", '\\"', "%a,\n", "^a(", "x.y loc(", " x.y {\n"])
def test_long_runs_of_nonsense_are_syntax_errors(piece):
    assert "syntax-error" in {code for _, code, _ in errors_of(piece * 10_000)}


def test_a_keystroke_in_100_000_lines_lowers_only_its_nest():
    body = "affine.for %i = 0 to 8 {\n  %v = affine.load %m[%i] : memref<8xf32>\n}\n"
    document = Document(function(body * 33_334))
    at = document.text.index("%i]", len(document.text) // 2)
    change = document.edit(Splice(at, at + 2, "%q"))
    assert [f.message for u in change.stale for f in errors_in(document, u)] == [
        "`%q` is not defined"
    ]
    assert len(document.scope(next(iter(change.stale)).body).results) < 10


def test_a_file_past_the_limit_is_not_read_until_it_shrinks(monkeypatch):
    monkeypatch.setattr(documents, "MAX_CHARACTERS", 100)
    document = Document("}" + " " * 99)
    document.edit(Splice(1, 1, " "))
    assert [finding.code for finding in findings_of(document)] == ["analysis-skipped"]
    document.edit(Splice(1, 2, ""))
    assert [finding.code for finding in findings_of(document)] == ["syntax-error"]


@pytest.mark.parametrize("errors", ["replace", "surrogateescape"])
def test_bytecode_is_told_how_to_become_text(errors):
    ((_, code, message),) = errors_of(b"ML\xefR\x0dMLIR22\x00\x01{%".decode(errors=errors))
    assert code == "syntax-error"
    assert "`mlir-opt in.mlirbc -o out.mlir`" in message
