func.func @run(%x: memref<12xi32>, %A: memref<6x6xi32>, %n: index, %flag: i1) {
  %corner = memref.reinterpret_cast %A to offset: [0], sizes: [18], strides: [1]
    : memref<6x6xi32> to memref<18xi32>
  %row = memref.reinterpret_cast %corner to offset: [0], sizes: [6], strides: [1]
    : memref<18xi32> to memref<6xi32>
  %cell = memref.reinterpret_cast %x to offset: [0], sizes: [12], strides: [1]
    : memref<12xi32> to memref<12xi32>
  affine.for %i = 0 to 3 {
    %v = affine.load %corner[%i * 2 + 13] : memref<18xi32>
    affine.store %v, %row[%i] : memref<6xi32>
    affine.store %v, %cell[11] : memref<12xi32>
  }
  return
}
