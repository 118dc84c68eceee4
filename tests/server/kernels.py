"""Small programs for the tests of the server and the command line."""

REDUNDANT = """\
func.func @square(%a: memref<8xf32>, %b: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xf32>
    %y = affine.load %a[%i] : memref<8xf32>
    %z = arith.mulf %x, %y : f32
    affine.store %z, %b[%i] : memref<8xf32>
  }
  return
}
"""
FORWARDED = REDUNDANT.replace("    %y = affine.load %a[%i] : memref<8xf32>\n", "").replace(
    "%x, %y", "%x, %x"
)
BROKEN = REDUNDANT.replace("%x, %y", "%x, %nope")
OUT_OF_BOUNDS = FORWARDED.replace("%b[%i]", "%b[%i + 1]")
FUSABLE = """\
func.func @twice(%a: memref<8xf32> {llvm.noalias}, %b: memref<8xf32> {llvm.noalias}) {
  %t = memref.alloc() : memref<8xf32>
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xf32>
    %y = arith.addf %x, %x : f32
    affine.store %y, %t[%i] : memref<8xf32>
  }
  affine.for %j = 0 to 8 {
    %u = affine.load %t[%j] : memref<8xf32>
    %v = arith.mulf %u, %u : f32
    affine.store %v, %b[%j] : memref<8xf32>
  }
  memref.dealloc %t : memref<8xf32>
  return
}
"""
TILED = """\
#tiles = affine_map<(d0) -> (d0 floordiv 4, d0 mod 4)>
func.func @tiled(%value: f32, %n: index) -> f32 {
  %t = memref.alloc() : memref<16xf32, #tiles>
  affine.for %i = 0 to 16 {
    affine.store %value, %t[%i] : memref<16xf32, #tiles>
  }
  %r = affine.load %t[symbol(%n)] : memref<16xf32, #tiles>
  return %r : f32
}
"""
DEAD_STORE = """\
func.func @overwrite(%a: memref<8xf32>, %x: f32, %y: f32) {
  affine.store %x, %a[0] : memref<8xf32>
  affine.store %y, %a[0] : memref<8xf32>
  return
}
"""
# Forwarding is right only if the arguments do not alias.
NEEDS_DISTINCT = """\
func.func @apart(%a: memref<8xf32>, %b: memref<8xf32>, %x: f32, %y: f32) -> f32 {
  affine.store %x, %a[0] : memref<8xf32>
  affine.store %y, %b[0] : memref<8xf32>
  %r = affine.load %a[0] : memref<8xf32>
  return %r : f32
}
"""


def many_nests(count):
    """One function; each nest has one redundant load and shares no buffer with another."""
    arguments = ", ".join(f"%a{n}: memref<8xf32>, %b{n}: memref<8xf32>" for n in range(count))
    nest = "".join(REDUNDANT.splitlines(keepends=True)[1:7])
    nests = (nest.replace("%a[", f"%a{n}[").replace("%b[", f"%b{n}[") for n in range(count))
    return f"func.func @many({arguments}) {{\n{''.join(nests)}  return\n}}\n"


def too_hard_for_isl():
    """Whether the store is dead hangs on sums of remainders, twelve loops deep."""

    def subscript(first):
        return " + ".join(f"(%i{k} + %i{k + 1}) mod {2 + k % 2}" for k in range(first, first + 10))

    loops = "".join(f"affine.for %i{k} = 0 to 8 {{\n" for k in range(12))
    return f"""\
func.func @hard(%m: memref<?xf32>) {{
{loops}%v = affine.load %m[{subscript(0)}] : memref<?xf32>
affine.store %v, %m[7 + {subscript(1)}] : memref<?xf32>
%w = affine.load %m[1 + {subscript(0)}] : memref<?xf32>
{"}" * 12}
return
}}
"""
