// Once the guard is peeled off, only the yield uses %next.
func.func @kernel(%a: memref<8xi32>, %x: i32) -> i32 {
  %r = affine.for %i = 0 to 8 iter_args(%s = %x) -> i32 {
    %v = affine.load %a[%i] : memref<8xi32>
    %next = arith.subi %v, %s : i32
    affine.if affine_set<(d0) : (d0 == 0)>(%i) {
      affine.store %next, %a[7] : memref<8xi32>
    }
    affine.yield %next : i32
  }
  return %r : i32
}
// ===== steps: 3 peel
// Peel %i
// Once the guard is peeled off, only the yield uses %next.
func.func @kernel(%a: memref<8xi32>, %x: i32) -> i32 {
  %v_1 = affine.load %a[0] : memref<8xi32>
  %next_1 = arith.subi %v_1, %x : i32
  affine.store %next_1, %a[7] : memref<8xi32>
  %r = affine.for %i = 1 to 8 iter_args(%s = %next_1) -> (i32) {
    %v = affine.load %a[%i] : memref<8xi32>
    %next = arith.subi %v, %s : i32
    affine.yield %next : i32
  }
  return %r : i32
}
