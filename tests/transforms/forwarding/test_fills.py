"""A copy becomes a fill only where every cell of its source is known to hold one value."""

import pytest

import affine_lsp

T = "memref<4x4xf32>"
STORE = f"affine.store %x, %A[%i, %j] : {T}"
COPY = f"memref.copy %A, %B : {T} to {T}"


def nest(body=STORE, rows="0 to 4", columns="0 to 4"):
    return f"affine.for %i = {rows} {{\naffine.for %j = {columns} {{\n{body}\n}}\n}}"


def is_fill(*lines):
    header = f"func.func @f(%A: {T}, %B: {T}, %x: f32, %y: f32, %n: index, %c: i1) {{"
    findings = affine_lsp.check("\n".join([header, *lines, "return\n}"]))
    assert not [each for each in findings if each.severity == "error"]
    return any("only fills" in each.message for each in findings)


@pytest.mark.parametrize(
    "lines",
    [
        [nest(), COPY],
        [nest(STORE.replace("%i, %j", "%j, %i")), COPY],
        [nest(), nest(COPY)],
        [nest(f"affine.for %k = 0 to 2 {{\n{STORE}\n}}"), COPY],
    ],
)
def test_a_whole_fill_is_found(lines):
    assert is_fill(*lines)


@pytest.mark.parametrize(
    "lines",
    [
        [nest(rows="0 to 3"), COPY],
        [nest(rows="1 to 4"), COPY],
        [nest(rows="0 to 4 step 2"), COPY],
        [nest(rows="0 to %n"), COPY],
        [nest(STORE.replace("%j]", "%i]")), COPY],
        [nest(f"scf.if %c {{\n{STORE}\n}}"), COPY],
        [nest(f"affine.for %k = 0 to %n {{\n{STORE}\n}}"), COPY],
        [nest(f"affine.store %y, %A[0, 0] : {T}\n{STORE}"), COPY],
        [nest(f"%v = affine.load %B[%i, %j] : {T}\n{STORE.replace('%x', '%v')}"), COPY],
        [f"scf.if %c {{\n{nest()}\n}}", COPY],
        [nest(), f"affine.store %y, %A[1, 2] : {T}", COPY],
        [nest(), '"acme.touch"() : () -> ()', COPY],
        [nest(), nest(f"{COPY}\naffine.store %y, %A[1, 2] : {T}")],
        [nest(), COPY.replace(" :", " {acme.dma} :")],
        [f"%one = arith.constant 1.0 : f64\nlinalg.fill ins(%one : f64) outs(%A : {T})", COPY],
        [
            "%top = memref.subview %A[0, 0] [2, 4] [1, 1] : "
            f"{T} to memref<2x4xf32, strided<[4, 1]>>",
            "linalg.fill ins(%x : f32) outs(%top : memref<2x4xf32, strided<[4, 1]>>)",
            COPY,
        ],
    ],
)
def test_anything_less_leaves_the_copy(lines):
    assert not is_fill(*lines)
