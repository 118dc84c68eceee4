func.func private @corner(%m: memref<?x3xi32, strided<[?, ?], offset: ?>>) -> i32 {
  %v = affine.load %m[1, 2] : memref<?x3xi32, strided<[?, ?], offset: ?>>
  return %v : i32
}

func.func @run(%x: memref<12xi32>, %A: memref<6x6xi32>, %n: index, %flag: i1) {
  %buf = memref.alloc() : memref<14xi32>
  affine.for %i = 0 to 6 {
    %v = affine.load %x[%i] : memref<12xi32>
    affine.store %v, %buf[(%i floordiv 3) * 8 + (%i mod 3) * 2 + 1] : memref<14xi32>
  }
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %any = memref.reinterpret_cast %buf to offset: [%c1], sizes: [%c2, 3], strides: [%c8, %c2] {note} : memref<14xi32> to memref<?x3xi32, strided<[?, ?], offset: ?>>
  %corner = call @corner(%any) : (memref<?x3xi32, strided<[?, ?], offset: ?>>) -> i32
  affine.store %corner, %x[11] : memref<12xi32>
  return
}
