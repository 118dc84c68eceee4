#t = affine_map<(i) -> (i floordiv 4, i mod 4)>
#shifted = affine_map<(i, j)[s] -> (i + s, j + s)>
func.func @f(%A: memref<8x8xf32>, %n: index, %z: f32) {
  %c0 = arith.constant 0 : index
  %r:2 = affine.delinearize_index %n into (8, 8) : index, index
  %T = memref.alloc(%r#1) : memref<?xf32, #t>
  %d = memref.dim %T, %c0 : memref<?xf32, #t>
  affine.store %z, %A[%d, %d - 1] : memref<8x8xf32>
  affine.store %z, %T[%n#0] : memref<?xf32, #t>
  %S = memref.alloc()[%r#0] : memref<8x8xf32, #shifted>
  affine.store %z, %S[%r#1, 2] : memref<8x8xf32, #shifted>
  return
}
