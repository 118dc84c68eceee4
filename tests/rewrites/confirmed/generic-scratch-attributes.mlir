// The alloc is generic, and the dealloc has a location.
func.func @kernel(%A: memref<8xi32>, %B: memref<8xi32>) {
  %t = "memref.alloc"() <{alignment = 64 : i64, operandSegmentSizes = array<i32: 0, 0>}> {my.tag} : () -> memref<i32>
  affine.for %i = 0 to 8 {
    %v = affine.load %A[%i] : memref<8xi32>
    affine.store %v, %t[] : memref<i32>
    %w = affine.load %t[] : memref<i32>
    affine.store %w, %B[%i] : memref<8xi32>
  }
  memref.dealloc %t : memref<i32> loc("k.c":9:1)
  return
}
// ===== steps: 4 parallelize
// Privatize %t and convert to affine.parallel (assumes %B and %A do not alias)
// The alloc is generic, and the dealloc has a location.
func.func @kernel(%A: memref<8xi32>, %B: memref<8xi32>) {
  affine.parallel (%i) = (0) to (8) {
    %t_private = memref.alloc() {alignment = 64 : i64, my.tag} : memref<i32>
    %v = affine.load %A[%i] : memref<8xi32>
    affine.store %v, %t_private[] : memref<i32>
    %w = affine.load %t_private[] : memref<i32>
    affine.store %w, %B[%i] : memref<8xi32>
    memref.dealloc %t_private : memref<i32> loc("k.c":9:1)
  }
  return
}
