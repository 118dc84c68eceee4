#window = affine_map<(r, c)[pad] -> (r, c + pad)>
#pitched = affine_map<(r, c)[pitch] -> (r * pitch + c)>
func.func @run(%x: memref<12xi32>, %A: memref<6x6xi32>, %n: index, %flag: i1) {
  %eight = arith.constant 8 : index
  %padded = memref.alloc()[%n] : memref<6x6xi32, #window>
  %pitched = memref.alloc()[%eight] : memref<6x6xi32, #pitched>
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 6 {
      %v = affine.load %A[%i, %j] : memref<6x6xi32>
      memref.store %v, %padded[%j, %i] : memref<6x6xi32, #window>
      affine.store %v, %pitched[%j, %i] : memref<6x6xi32, #pitched>
    }
  }
  affine.for %i = 0 to 6 {
    %v = affine.load %padded[2, %i] : memref<6x6xi32, #window>
    %w = affine.load %pitched[%i, 3] : memref<6x6xi32, #pitched>
    affine.store %v, %x[%i] : memref<12xi32>
    affine.store %w, %x[%i + 6] : memref<12xi32>
  }
  return
}
