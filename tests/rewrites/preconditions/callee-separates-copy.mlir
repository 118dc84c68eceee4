// A copy stays if a callee declares the temporary distinct from its source.
func.func private @g(%a: memref<4xi32>, %b: memref<4xi32>) -> i32 {
  %x, %y = memref.distinct_objects %a, %b : memref<4xi32>, memref<4xi32>
  %v = affine.load %x[0] : memref<4xi32>
  %w = affine.load %y[1] : memref<4xi32>
  %s = arith.addi %v, %w : i32
  return %s : i32
}
func.func @f(%A: memref<4xi32>) -> i32 {
  %H = memref.alloc() : memref<4xi32>
  %T = memref.alloc() : memref<4xi32>
  affine.for %i = 0 to 4 {
    %v = affine.load %A[%i] : memref<4xi32>
    %w = arith.muli %v, %v : i32
    affine.store %w, %H[%i] : memref<4xi32>
  }
  memref.copy %H, %T : memref<4xi32> to memref<4xi32>
  %r = func.call @g(%H, %T) : (memref<4xi32>, memref<4xi32>) -> i32
  return %r : i32
}
// ===== fix: forward
// unchanged
