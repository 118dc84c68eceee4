#t = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func @f(%A: memref<?xf32>, %n: index, %z: f32) {
  %c0 = arith.constant 0 : index
  %T = memref.alloc(%n) : memref<?xf32, #t>
  %d = memref.dim %T, %c0 : memref<?xf32, #t>
  affine.for %i = 0 to 4 {
    affine.store %z, %A[%n + %i * symbol(%d)] : memref<?xf32>
  }
  return
}
