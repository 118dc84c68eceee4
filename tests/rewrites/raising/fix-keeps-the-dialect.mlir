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
// ===== fix: fuse, forward
// unchanged
