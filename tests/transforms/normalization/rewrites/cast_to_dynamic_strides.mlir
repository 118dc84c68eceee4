func.func private @corner(%m: memref<?x3xi32, strided<[?, ?], offset: ?>>) -> i32 {
  %v = affine.load %m[1, 2] : memref<?x3xi32, strided<[?, ?], offset: ?>>
  return %v : i32
}

func.func @run(%x: memref<12xi32>, %A: memref<6x6xi32>, %n: index, %flag: i1) {
  %buf = memref.alloc() : memref<2x3xi32, strided<[8, 2], offset: 1>>
  affine.for %i = 0 to 6 {
    %v = affine.load %x[%i] : memref<12xi32>
    affine.store %v, %buf[%i floordiv 3, %i mod 3] : memref<2x3xi32, strided<[8, 2], offset: 1>>
  }
  %any = memref.cast %buf {note} : memref<2x3xi32, strided<[8, 2], offset: 1>> to memref<?x3xi32, strided<[?, ?], offset: ?>>
  %corner = call @corner(%any) : (memref<?x3xi32, strided<[?, ?], offset: ?>>) -> i32
  affine.store %corner, %x[11] : memref<12xi32>
  return
}
