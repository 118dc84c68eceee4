func.func @kernel(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      affine.store %zero, %c[%i, %j] : memref<64x64xf32>
      // One row times one column.
      affine.for %k = 0 to 64 {
        %x = affine.load %a[%i, %k] : memref<64x64xf32>
        %y = affine.load %b[%k, %j] : memref<64x64xf32>
        %old = affine.load %c[%i, %j] : memref<64x64xf32>
        %product = arith.mulf %x, %y : f32
        %sum = arith.addf %old, %product : f32
        affine.store %sum, %c[%i, %j] : memref<64x64xf32>
      }
    }
  }
  return
}
// ===== optimize: all
// @kernel/%i/%j distribute: splits the body of %j, for the next step
// @kernel/%i/%j:2 interchange: puts the loops in the order (%k, %j), for the next step
// @kernel/%i/%k unroll-jam=4: runs 4 iterations of %k side by side, for the next step
// @kernel/%i unroll-jam=4: runs 4 iterations of %i side by side: the innermost loop no longer waits on one chain of results (assumes distinct arguments)
// @kernel forward: removes redundant loads, dead stores and unused buffers
func.func @kernel(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 64 step 4 {
    affine.for %j = 0 to 64 {
      affine.store %zero, %c[%i, %j] : memref<64x64xf32>
      affine.store %zero, %c[%i + 1, %j] : memref<64x64xf32>
      affine.store %zero, %c[%i + 2, %j] : memref<64x64xf32>
      affine.store %zero, %c[%i + 3, %j] : memref<64x64xf32>
    }
    // One row times one column.
    affine.for %k = 0 to 64 step 4 {
      affine.for %j = 0 to 64 {
        %x = affine.load %a[%i, %k] : memref<64x64xf32>
        %y = affine.load %b[%k, %j] : memref<64x64xf32>
        %old = affine.load %c[%i, %j] : memref<64x64xf32>
        %product = arith.mulf %x, %y : f32
        %sum = arith.addf %old, %product : f32
        %x_1 = affine.load %a[%i, %k + 1] : memref<64x64xf32>
        %y_1 = affine.load %b[%k + 1, %j] : memref<64x64xf32>
        %product_1 = arith.mulf %x_1, %y_1 : f32
        %sum_1 = arith.addf %sum, %product_1 : f32
        %x_2 = affine.load %a[%i, %k + 2] : memref<64x64xf32>
        %y_2 = affine.load %b[%k + 2, %j] : memref<64x64xf32>
        %product_2 = arith.mulf %x_2, %y_2 : f32
        %sum_2 = arith.addf %sum_1, %product_2 : f32
        %x_3 = affine.load %a[%i, %k + 3] : memref<64x64xf32>
        %y_3 = affine.load %b[%k + 3, %j] : memref<64x64xf32>
        %product_3 = arith.mulf %x_3, %y_3 : f32
        %sum_3 = arith.addf %sum_2, %product_3 : f32
        affine.store %sum_3, %c[%i, %j] : memref<64x64xf32>
        %x_4 = affine.load %a[%i + 1, %k] : memref<64x64xf32>
        %old_4 = affine.load %c[%i + 1, %j] : memref<64x64xf32>
        %product_4 = arith.mulf %x_4, %y : f32
        %sum_4 = arith.addf %old_4, %product_4 : f32
        %x_5 = affine.load %a[%i + 1, %k + 1] : memref<64x64xf32>
        %product_5 = arith.mulf %x_5, %y_1 : f32
        %sum_5 = arith.addf %sum_4, %product_5 : f32
        %x_6 = affine.load %a[%i + 1, %k + 2] : memref<64x64xf32>
        %product_6 = arith.mulf %x_6, %y_2 : f32
        %sum_6 = arith.addf %sum_5, %product_6 : f32
        %x_7 = affine.load %a[%i + 1, %k + 3] : memref<64x64xf32>
        %product_7 = arith.mulf %x_7, %y_3 : f32
        %sum_7 = arith.addf %sum_6, %product_7 : f32
        affine.store %sum_7, %c[%i + 1, %j] : memref<64x64xf32>
        %x_8 = affine.load %a[%i + 2, %k] : memref<64x64xf32>
        %old_8 = affine.load %c[%i + 2, %j] : memref<64x64xf32>
        %product_8 = arith.mulf %x_8, %y : f32
        %sum_8 = arith.addf %old_8, %product_8 : f32
        %x_9 = affine.load %a[%i + 2, %k + 1] : memref<64x64xf32>
        %product_9 = arith.mulf %x_9, %y_1 : f32
        %sum_9 = arith.addf %sum_8, %product_9 : f32
        %x_10 = affine.load %a[%i + 2, %k + 2] : memref<64x64xf32>
        %product_10 = arith.mulf %x_10, %y_2 : f32
        %sum_10 = arith.addf %sum_9, %product_10 : f32
        %x_11 = affine.load %a[%i + 2, %k + 3] : memref<64x64xf32>
        %product_11 = arith.mulf %x_11, %y_3 : f32
        %sum_11 = arith.addf %sum_10, %product_11 : f32
        affine.store %sum_11, %c[%i + 2, %j] : memref<64x64xf32>
        %x_12 = affine.load %a[%i + 3, %k] : memref<64x64xf32>
        %old_12 = affine.load %c[%i + 3, %j] : memref<64x64xf32>
        %product_12 = arith.mulf %x_12, %y : f32
        %sum_12 = arith.addf %old_12, %product_12 : f32
        %x_13 = affine.load %a[%i + 3, %k + 1] : memref<64x64xf32>
        %product_13 = arith.mulf %x_13, %y_1 : f32
        %sum_13 = arith.addf %sum_12, %product_13 : f32
        %x_14 = affine.load %a[%i + 3, %k + 2] : memref<64x64xf32>
        %product_14 = arith.mulf %x_14, %y_2 : f32
        %sum_14 = arith.addf %sum_13, %product_14 : f32
        %x_15 = affine.load %a[%i + 3, %k + 3] : memref<64x64xf32>
        %product_15 = arith.mulf %x_15, %y_3 : f32
        %sum_15 = arith.addf %sum_14, %product_15 : f32
        affine.store %sum_15, %c[%i + 3, %j] : memref<64x64xf32>
      }
    }
  }
  return
}
