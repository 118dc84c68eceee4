#tiles = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func @run(%x: memref<12xi32>, %A: memref<6x6xi32>, %n: index, %flag: i1) {
  %buf = memref.alloc() : memref<12xi32, #tiles>
  affine.for %i = 0 to 12 step 4 {
    %v = affine.vector_load %x[8 - %i] : memref<12xi32>, vector<4xi32>
    affine.vector_store %v, %buf[%i] : memref<12xi32, #tiles>, vector<4xi32>
  }
  affine.for %tile = 0 to 3 {
    affine.for %i = 0 to 3 {
      %v = affine.vector_load %buf[%tile * 4 + %i] : memref<12xi32, #tiles>, vector<2xi32>
      affine.vector_store %v, %A[%tile, %i * 2] : memref<6x6xi32>, vector<2xi32>
    }
  }
  return
}
