#t = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func @f(%A: memref<8x8xf32>) {
  %T = memref.alloc() : memref<8xf32, #t>
  affine.for %i = 0 to 64 {
    %r:2 = affine.delinearize_index %i into (8, 8) : index, index
    %a = memref.load %A[%r#0, %r#1] : memref<8x8xf32>
    affine.store %a, %T[%r#1] : memref<8xf32, #t>
  }
  affine.for %i = 0 to 8 {
    %a = affine.load %T[7 - %i] : memref<8xf32, #t>
    affine.store %a, %A[0, %i] : memref<8x8xf32>
  }
  return
}
