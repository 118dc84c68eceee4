func.func @kernel(%a: memref<16xi32>, %b: memref<16xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %t = memref.alloc() : memref<16xi32>
  scf.for %i = %c0 to %c8 step %c1 {
    %v = memref.load %a[%i] : memref<16xi32>
    memref.store %v, %t[%i] : memref<16xi32>
  }
  scf.for %j = %c0 to %c8 step %c1 {
    %w = memref.load %t[%j] : memref<16xi32>
    memref.store %w, %b[%j] : memref<16xi32>
  }
  return
}
// ===== steps: 10 fuse=6
// Raise to affine ops, then fuse the loops at line 6 and line 10, at depth 1, making %j serial: %t shrinks from 64 B to 4 B (assumes %a and %b do not alias)
func.func @kernel(%a: memref<16xi32>, %b: memref<16xi32>) {
  %t = memref.alloc() : memref<1xi32>
  affine.for %j = 0 to 8 {
    %v = affine.load %a[%j] : memref<16xi32>
    affine.store %v, %t[0] : memref<1xi32>
    %w = affine.load %t[0] : memref<1xi32>
    affine.store %w, %b[%j] : memref<16xi32>
  }
  return
}
