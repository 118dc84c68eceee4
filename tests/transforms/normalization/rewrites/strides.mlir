func.func @run(%x: memref<12xi32>, %A: memref<6x6xi32>, %n: index, %flag: i1) {
  %corner = memref.reinterpret_cast %A to offset: [7], sizes: [2, 3], strides: [6, 2]
    : memref<6x6xi32> to memref<2x3xi32, strided<[6, 2], offset: 7>>
  %row = memref.reinterpret_cast %corner to offset: [0], sizes: [6], strides: [1]
    : memref<2x3xi32, strided<[6, 2], offset: 7>> to memref<6xi32>
  %cell = memref.reinterpret_cast %x to offset: [11], sizes: [], strides: []
    : memref<12xi32> to memref<i32, strided<[], offset: 11>>
  affine.for %i = 0 to 3 {
    %v = affine.load %corner[1, %i] : memref<2x3xi32, strided<[6, 2], offset: 7>>
    affine.store %v, %row[%i] : memref<6xi32>
    affine.store %v, %cell[] : memref<i32, strided<[], offset: 11>>
  }
  return
}
