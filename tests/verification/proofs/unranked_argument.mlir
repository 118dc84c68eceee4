func.func @f(%U: memref<*xf32>, %n: index, %x: f32) {
  affine.for %i = 0 to %n {
    %A = memref.cast %U : memref<*xf32> to memref<?xf32>
    %unused = memref.subview %A[0] [1] [1] : memref<?xf32> to memref<1xf32, strided<[1]>>
    affine.store %x, %A[%i] : memref<?xf32>
  }
  return
}
// -----
func.func @f(%U: memref<*xf32>, %n: index, %x: f32) {
  affine.if affine_set<()[n] : (n - 1 >= 0)>()[%n] {
    %A = memref.cast %U : memref<*xf32> to memref<?xf32>
    affine.for %i = 0 to %n {
      affine.store %x, %A[%i] : memref<?xf32>
    }
  }
  return
}
// ^ equivalent
// -----
// Without an iteration, the argument may have any rank.
// replace: n - 1 >= 0 => n >= 0
// ^ unproven
// -----
// replace: %i = 0 => %i = 1
// ^ unproven
