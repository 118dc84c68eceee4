"""Constants are decoded to the bits that MLIR gives them, or not at all."""

import random
import re

import pytest

from affine_lsp.ir.attributes.elements import Element, decode_scalar
from affine_lsp.ir.constants import elements_of, has_initializer, is_elided, scalar_of
from affine_lsp.ir.document import Document
from affine_lsp.ir.types import scalar
from tests.execution.mlir_tools import mlir_opt

BLOBS = """{-#
  external_resources: { builtin: { b: "0x04000000FFFF" }, mlir_reproducer: { verify_each: true } },
  dialect_resources: { builtin: { "a b": "0x040000000100FFFF", b: "0x0400000002000300" } }
#-}
"""


def last_op(text):
    return list(Document(text).nests())[-1]


def table(kind, value):
    return last_op(f"#values = dense<[7, 8]> : tensor<2xi16>\n{_global(kind, value)}{BLOBS}")


def _global(kind, value):
    return f"memref.global constant @g : memref<2x{kind}> = {value}\n"


@pytest.mark.parametrize(
    ("kind", "value", "numbers"),
    [
        ("i1", "dense<[0x0, 0x1]>", [0, 1]),
        ("i1", "dense<true>", [1, 1]),
        ("i8", "dense<[255, // one\n - 128]>", [-1, -128]),
        ("ui8", "dense<[255, 0]>", [255, 0]),
        ("i9", 'dense<"0x0100">', [1, 1]),
        ("i9", 'dense<"0xFF010200">', [-1, 2]),
        ("i24", 'dense<"0x010000020000">', [1, 2]),
        ("index", 'dense<"0xFFFFFFFFFFFFFFFF">', [-1, -1]),
        ("bf16", "dense<[0x3FC0, -2.5]>", [1.5, -2.5]),
        ("f32", 'dense<"0x0000803F000080FF">', [1.0, float("-inf")]),
        ("i16", "#values", [7, 8]),
        ("i16", 'dense_resource<"a b">', [1, -1]),
        ("i16", "dense_resource<b>", [2, 3]),
    ],
)
def test_the_elements_of_a_global(kind, value, numbers):
    elements = elements_of(table(kind, value))
    assert [element.number for element in elements.all()] == numbers
    assert [elements.at(position).number for position in range(2)] == numbers
    assert elements.at(2) is None


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("i1", 'dense<"0x01">'),  # Versions differ on whether these are bits or bytes.
        ("i9", 'dense<"0x00FF">'),
        ("i16", 'dense<"0x010002000300">'),
        ("f8E4M3FN", "dense<1.5>"),
        ("complex<f32>", "dense<(1.0, 2.0)>"),
        ("i32", "dense_resource<b>"),
        ("i16", "dense_resource<missing>"),
        ("i16", "dense_resource<__elided__>"),
        ("i16", "sparse<[[0]], [1]>"),
    ],
)
def test_what_is_not_understood_is_not_decoded(kind, value):
    op = table(kind, value)
    assert has_initializer(op)
    assert elements_of(op) is None
    assert is_elided(op) == ("elided" in value)


def test_a_global_without_values():
    assert not has_initializer(table("f32", "uninitialized"))
    assert not has_initializer(last_op("memref.global @g : memref<2xf32>"))


@pytest.mark.parametrize(
    ("line", "bits"),
    [
        ("%c = arith.constant -0.0 : f16", 0x8000),
        ('%c = "arith.constant"() <{value = 0x7FC00001 : f32}> : () -> f32', 0x7FC00001),
        ('#a = -1 : i8\n%c = "arith.constant"() {value = #a} : () -> i8', 0xFF),
        ("%c = arith.constant {value.tag = 1} true", 1),
    ],
)
def test_the_bits_of_a_scalar(line, bits):
    assert scalar_of(last_op(line)).bits == bits


@pytest.mark.parametrize("name", ["f8E5M2", "f16", "bf16", "tf32", "f32", "f64", "i9", "index"])
def test_the_literal_of_an_element_gives_its_bits_back(name):
    kind, generator = scalar(name), random.Random(0)
    for _ in range(300):
        element = Element(kind, generator.getrandbits(kind.bits or 64))
        assert decode_scalar(element.literal, kind) == element


@pytest.mark.mlir
def test_decimals_round_as_in_mlir():
    generator, widths = random.Random(0), {"f8E5M2": 8, "f16": 16, "bf16": 16, "f32": 32, "f64": 64}
    edges = "65519.9 65520.0 1.00390625 1.01171875 2.98e-8 2.99e-8 1.0e-45 4.9e-324 1.0e39 -0.0"
    decimals = edges.split() + [
        f"{generator.uniform(-9, 9):.12f}e{generator.randint(-46, 39)}" for _ in range(40)
    ]
    cases = [(text, name) for name in widths for text in decimals]
    functions = (
        f"func.func @f{k}() -> i{widths[name]} {{\n%c = arith.constant {text} : {name}\n"
        f"%b = arith.bitcast %c : {name} to i{widths[name]}\nreturn %b : i{widths[name]}\n}}\n"
        for k, (text, name) in enumerate(cases)
    )
    printed = re.findall(
        r"constant (-?\d+)", mlir_opt("".join(functions), ["-canonicalize"]).decode()
    )
    assert [decode_scalar(text, scalar(name)).signed for text, name in cases] == [
        *map(int, printed)
    ]
