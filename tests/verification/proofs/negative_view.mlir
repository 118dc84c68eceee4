// A view of negative size is undefined, so that the peeled loop need not handle it.
func.func @fill(%A: memref<?xf32>, %x: f32, %n: index) {
  %part = memref.subview %A[0] [%n] [1] : memref<?xf32> to memref<?xf32, strided<[1]>>
  affine.for %i = 0 to %n {
    affine.store %x, %part[%i] : memref<?xf32, strided<[1]>>
  }
  return
}
// -----
#peeled = affine_map<()[n] -> (n - n mod 4)>
func.func @fill(%A: memref<?xf32>, %x: f32, %n: index) {
  affine.for %i = 0 to #peeled()[%n] {
    affine.store %x, %A[%i] : memref<?xf32>
  }
  affine.for %i = #peeled()[%n] to %n {
    affine.store %x, %A[%i] : memref<?xf32>
  }
  return
}
// ^ equivalent
// -----
// replace: n - n mod 4 => n - n mod 4 + 1
// ^ different
