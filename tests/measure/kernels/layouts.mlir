// sizes: 6, 5
!view = memref<?x?xf32,
               strided<[?, 3], offset: 7>>
module @outer {
  module @inner {
    memref.global "private" constant @"the weights" : memref<5xf32> = dense_resource<__elided__>
    memref.global @count : memref<i32> = dense<0>
    func.func @main(%a: !view, %back: memref<4xi32, strided<[-1], offset: 3>>, %table: memref<9xi64>)
        -> (memref<?x?xf32>, memref<5xf32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = memref.dim %a, %c0 : !view
      %m = memref.dim %a, %c1 : !view
      %w = memref.get_global @"the weights" : memref<5xf32>
      %out = memref.alloc(%n, %m) : memref<?x?xf32>
      memref.copy %a, %out : !view to memref<?x?xf32>
      affine.for %i = 0 to %n {
        affine.for %j = 0 to 5 { // CHANGE 5 -> 4
          %at = affine.load %table[%j] : memref<9xi64>
          %index = arith.index_cast %at : i64 to index
          %0 = memref.load %w[%index] : memref<5xf32>
          %1 = affine.load %out[%i, %j] : memref<?x?xf32>
          %zero = arith.constant 0.0 : f32
          %2 = arith.maximumf %1, %zero : f32 // CHANGE %zero -> %1
          %3 = arith.mulf %0, %2 : f32
          affine.store %3, %out[%i, %j] : memref<?x?xf32>
        }
      }
      %count = memref.get_global @count : memref<i32>
      %4 = affine.load %count[] : memref<i32>
      %5 = affine.load %back[3] : memref<4xi32, strided<[-1], offset: 3>> // CHANGE [3] -> [2]
      %6 = arith.addi %4, %5 : i32
      affine.store %6, %count[] : memref<i32>
      return %out, %w : memref<?x?xf32>, memref<5xf32>
    }
  }
}
