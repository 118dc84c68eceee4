func.func @run(%x: memref<12xi32>, %A: memref<6x6xi32>, %n: index, %flag: i1) {
  %padded_size1 = affine.apply affine_map<(d0) -> (d0 + 6)>(%n)
  %padded = memref.alloc(%padded_size1) : memref<6x?xi32>
  %pitched = memref.alloc() : memref<46xi32>
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 6 {
      %v = affine.load %A[%i, %j] : memref<6x6xi32>
      %padded_index = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%i, %n)
      memref.store %v, %padded[%j, %padded_index] : memref<6x?xi32>
      affine.store %v, %pitched[%j * 8 + %i] : memref<46xi32>
    }
  }
  affine.for %i = 0 to 6 {
    %v = affine.load %padded[2, %i + symbol(%n)] : memref<6x?xi32>
    %w = affine.load %pitched[%i * 8 + 3] : memref<46xi32>
    affine.store %v, %x[%i] : memref<12xi32>
    affine.store %w, %x[%i + 6] : memref<12xi32>
  }
  return
}
