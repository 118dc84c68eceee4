func.func @f(%U: memref<64xi32>, %B: memref<64xi32>, %n: index, %m: index) {
  %lo = affine.max affine_map<()[s0] -> (s0 - 6, -3)>()[%m]
  affine.for %i = %lo to 7 step 2 {
    affine.for %j = affine_map<(d0) -> (d0)>(%i) to min affine_map<()[s0] -> (s0 + 2, 8)>()[%n] {
      %v = affine.load %B[%i + 12] : memref<64xi32>
      affine.store %v, %B[symbol(%m) + 12] : memref<64xi32>
    }
  }
  return
}
