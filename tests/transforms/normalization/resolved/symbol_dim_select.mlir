#t = affine_map<(i, j) -> (j, i)>
func.func @f(%A: memref<16x16xf32>, %n: index, %k: index) {
  %T = memref.alloc(%n, %k) : memref<?x?xf32, #t>
  %z = arith.constant 1.5 : f32
  %c1 = arith.constant 1 : index
  %ax = arith.andi %n, %c1 : index
  affine.for %t = 0 to 2 {
    %d = memref.dim %T, %ax : memref<?x?xf32, #t>
    affine.for %j = 0 to %d {
      affine.store %z, %A[%t, %j] : memref<16x16xf32>
    }
  }
  return
}
