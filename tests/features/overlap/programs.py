"""Small programs whose edits are right only if their arguments do not overlap."""

from pathlib import Path

MEMREF, MARK = "memref<4xf32>", " {llvm.noalias}"
EXAMPLES = Path(__file__).parents[3] / "examples"
MARKED_GEMM = (EXAMPLES / "gemm.mlir").read_text()
GEMM = MARKED_GEMM.replace(MARK, "")


def typed(text):
    """Writes out `T`, a memref, and `!`, the mark."""
    return text.replace("T", MEMREF).replace(" !", MARK)


def reload(header="@f(%a: T, %b: T, %x: f32, %y: f32) -> f32", first="", a="%a", b="%b"):
    """A function whose load gives %x, unless the store to `b` has overwritten it."""
    return typed(f"""func.func {header} {{
  {first}
  affine.store %x, {a}[0] : T
  affine.store %y, {b}[0] : T
  %v = affine.load {a}[0] : T
  return %v : f32
}}
""")


GENERIC = typed(""""func.func"() <{function_type = (T, T, f32, f32) -> f32, sym_name = "f"}> ({
^bb0(%a: T, %b: T, %x: f32, %y: f32):
  affine.store %x, %a[0] : T
  affine.store %y, %b[0] : T
  %v = affine.load %a[0] : T
  "func.return"(%v) : (f32) -> ()
}) : () -> ()
""")

# Called in place, the fused loop would read cells that it has already overwritten.
REVERSE = typed("""func.func @reverse(%in: T, %out: T) {
  %t = memref.alloca() : T
  affine.for %i = 0 to 4 {
    %v = affine.load %in[%i] : T
    %w = arith.mulf %v, %v : f32
    affine.store %w, %t[%i] : T
  }
  affine.for %i = 0 to 4 {
    %v = affine.load %t[3 - %i] : T
    affine.store %v, %out[%i] : T
  }
  return
}
""")

STRIDED = """func.func @f(%m: memref<4xf32, strided<[?]>> {llvm.noalias}, %x: f32, %y: f32) -> f32 {
  affine.store %x, %m[0] : memref<4xf32, strided<[?]>>
  affine.store %y, %m[1] : memref<4xf32, strided<[?]>>
  %v = affine.load %m[0] : memref<4xf32, strided<[?]>>
  return %v : f32
}
"""
