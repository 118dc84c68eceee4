// The proof of a callee takes its unranked arguments to be distinct too.
func.func private @g(%a: memref<*xi32>, %b: memref<*xi32>) -> i32 {
  %new = arith.constant 7777 : i32
  %A = memref.cast %a : memref<*xi32> to memref<4xi32>
  %B = memref.cast %b : memref<*xi32> to memref<4xi32>
  %early = affine.load %B[0] : memref<4xi32>
  affine.store %new, %A[0] : memref<4xi32>
  %late = affine.load %B[0] : memref<4xi32>
  return %late : i32
}
func.func private @h(%u: memref<*xi32>) -> i32 {
  %r = func.call @g(%u, %u) : (memref<*xi32>, memref<*xi32>) -> i32
  return %r : i32
}
func.func @f(%A: memref<4xi32>) -> i32 {
  %u = memref.cast %A : memref<4xi32> to memref<*xi32>
  %r = func.call @h(%u) : (memref<*xi32>) -> i32
  return %r : i32
}
// -----
// replace: return %late => return %early
// ^ different
