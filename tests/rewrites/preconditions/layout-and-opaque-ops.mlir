// A buffer that an opaque op uses keeps its layout.
// set: assume-distinct-arguments = true
!tiled = memref<4xf32, affine_map<(i) -> (i floordiv 2, i mod 2)>>
func.func @f(%x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = memref.alloc() : !tiled
  affine.store %x, %t[3] : !tiled
  %r = scf.for unsigned %i = %c0 to %c1 step %c1 iter_args(%m = %t) -> (!tiled) {
    scf.yield %m : !tiled
  }
  %v = affine.load %r[3] {nontemporal = true} : !tiled
  return %v : f32
}
// ===== fix: normalize
// unchanged
