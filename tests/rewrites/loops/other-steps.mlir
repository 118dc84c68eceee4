// The steps that were there before the others.
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %s: memref<1xi32>) {
  affine.for %i = 0 to 8 {
    %k = affine.load %a[0] : memref<8xi32>
    affine.store %k, %b[%i] : memref<8xi32>
  }
  affine.for %j = 0 to 8 {
    %v = affine.load %b[%j] : memref<8xi32>
    %old = affine.load %s[0] : memref<1xi32>
    %new = arith.addi %old, %v : i32
    affine.store %new, %s[0] : memref<1xi32>
  }
  return
}
// ===== steps: 4 hoist
// Hoist the load of %a[0] out of the %i loop (assumes %a and %b do not alias)
// The steps that were there before the others.
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %s: memref<1xi32>) {
  %k = affine.load %a[0] : memref<8xi32>
  affine.for %i = 0 to 8 {
    affine.store %k, %b[%i] : memref<8xi32>
  }
  affine.for %j = 0 to 8 {
    %v = affine.load %b[%j] : memref<8xi32>
    %old = affine.load %s[0] : memref<1xi32>
    %new = arith.addi %old, %v : i32
    affine.store %new, %s[0] : memref<1xi32>
  }
  return
}
// ===== steps: 7 carry
// Carry %s[0] through the %j loop in iter_args (assumes %s and %b do not alias)
// The steps that were there before the others.
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %s: memref<1xi32>) {
  affine.for %i = 0 to 8 {
    %k = affine.load %a[0] : memref<8xi32>
    affine.store %k, %b[%i] : memref<8xi32>
  }
  %old_init = affine.load %s[0] : memref<1xi32>
  %old_final = affine.for %j = 0 to 8 iter_args(%old = %old_init) -> (i32) {
    %v = affine.load %b[%j] : memref<8xi32>
    %new = arith.addi %old, %v : i32
    affine.yield %new : i32
  }
  affine.store %old_final, %s[0] : memref<1xi32>
  return
}
// ===== steps: 7 fuse=3
// Fuse the loops at line 3 and line 7, at depth 1, running the first nest serially in %j: %b is read right after being written (assumes distinct arguments)
// The steps that were there before the others.
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %s: memref<1xi32>) {
  affine.for %j = 0 to 8 {
    %k = affine.load %a[0] : memref<8xi32>
    affine.store %k, %b[%j] : memref<8xi32>
    %v = affine.load %b[%j] : memref<8xi32>
    %old = affine.load %s[0] : memref<1xi32>
    %new = arith.addi %old, %v : i32
    affine.store %new, %s[0] : memref<1xi32>
  }
  return
}
// ===== steps: 3 fuse=3
// refused: only different loops of one block can be fused
// ===== steps: 8 hoist
// refused: the cell changes from one iteration of the affine.for at line 7 to the next
