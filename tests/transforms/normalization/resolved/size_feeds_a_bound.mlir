#t = affine_map<(i, j) -> (j, i)>
func.func @f(%A: memref<16xf32>, %n: index, %k: index, %axis: index, %z: f32) {
  %T = memref.alloc(%n, %k) : memref<?x?xf32, #t>
  %S = memref.alloc(%n, %k) : memref<?x?xf32, #t>
  %top = memref.dim %S, %axis : memref<?x?xf32, #t>
  affine.for %t = 0 to %top {
    %d = memref.dim %T, %axis : memref<?x?xf32, #t>
    %twice = arith.addi %d, %d : index
    affine.for %j = 0 to %twice {
      affine.store %z, %A[%j] : memref<16xf32>
    }
  }
  return
}
