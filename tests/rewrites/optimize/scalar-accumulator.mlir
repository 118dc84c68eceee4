// The scalar ties the rows together, until it is carried. Two rows are left over.
func.func @kernel(%a: memref<74x64xf32>, %sums: memref<74xf32>) {
  %zero = arith.constant 0.0 : f32
  %cell = memref.alloca() : memref<f32>
  affine.for %i = 0 to 74 {
    affine.store %zero, %cell[] : memref<f32>
    affine.for %j = 0 to 64 {
      %x = affine.load %a[%i, %j] : memref<74x64xf32>
      %old = affine.load %cell[] : memref<f32>
      %new = arith.addf %old, %x : f32
      affine.store %new, %cell[] : memref<f32>
    }
    %sum = affine.load %cell[] : memref<f32>
    affine.store %sum, %sums[%i] : memref<74xf32>
  }
  return
}
// ===== optimize: all
// @kernel/%i/%j/%old carry: keeps %cell[] in iter_args, for the next step
// @kernel forward: removes redundant loads, dead stores and unused buffers
// @kernel/%i unroll-jam=8: runs 8 iterations of %i side by side: the innermost loop no longer waits on one chain of results (assumes %a and %sums do not alias)
// The scalar ties the rows together, until it is carried. Two rows are left over.
func.func @kernel(%a: memref<74x64xf32>, %sums: memref<74xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 67 step 8 {
    %old_final, %old_final_1, %old_final_2, %old_final_3, %old_final_4, %old_final_5, %old_final_6, %old_final_7 = affine.for %j = 0 to 64 iter_args(%old = %zero, %old_1 = %zero, %old_2 = %zero, %old_3 = %zero, %old_4 = %zero, %old_5 = %zero, %old_6 = %zero, %old_7 = %zero) -> (f32, f32, f32, f32, f32, f32, f32, f32) {
      %x = affine.load %a[%i, %j] : memref<74x64xf32>
      %new = arith.addf %old, %x : f32
      %x_1 = affine.load %a[%i + 1, %j] : memref<74x64xf32>
      %new_1 = arith.addf %old_1, %x_1 : f32
      %x_2 = affine.load %a[%i + 2, %j] : memref<74x64xf32>
      %new_2 = arith.addf %old_2, %x_2 : f32
      %x_3 = affine.load %a[%i + 3, %j] : memref<74x64xf32>
      %new_3 = arith.addf %old_3, %x_3 : f32
      %x_4 = affine.load %a[%i + 4, %j] : memref<74x64xf32>
      %new_4 = arith.addf %old_4, %x_4 : f32
      %x_5 = affine.load %a[%i + 5, %j] : memref<74x64xf32>
      %new_5 = arith.addf %old_5, %x_5 : f32
      %x_6 = affine.load %a[%i + 6, %j] : memref<74x64xf32>
      %new_6 = arith.addf %old_6, %x_6 : f32
      %x_7 = affine.load %a[%i + 7, %j] : memref<74x64xf32>
      %new_7 = arith.addf %old_7, %x_7 : f32
      affine.yield %new, %new_1, %new_2, %new_3, %new_4, %new_5, %new_6, %new_7 : f32, f32, f32, f32, f32, f32, f32, f32
    }
    affine.store %old_final, %sums[%i] : memref<74xf32>
    affine.store %old_final_1, %sums[%i + 1] : memref<74xf32>
    affine.store %old_final_2, %sums[%i + 2] : memref<74xf32>
    affine.store %old_final_3, %sums[%i + 3] : memref<74xf32>
    affine.store %old_final_4, %sums[%i + 4] : memref<74xf32>
    affine.store %old_final_5, %sums[%i + 5] : memref<74xf32>
    affine.store %old_final_6, %sums[%i + 6] : memref<74xf32>
    affine.store %old_final_7, %sums[%i + 7] : memref<74xf32>
  }
  affine.for %i = 72 to 74 {
    %old_final = affine.for %j = 0 to 64 iter_args(%old = %zero) -> (f32) {
      %x = affine.load %a[%i, %j] : memref<74x64xf32>
      %new = arith.addf %old, %x : f32
      affine.yield %new : f32
    }
    affine.store %old_final, %sums[%i] : memref<74xf32>
  }
  return
}
