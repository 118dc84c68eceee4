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
// @kernel/%i unroll-jam=3: runs 3 iterations of %i side by side: the innermost loop no longer waits on one chain of results (assumes %a and %sums do not alias)
// The scalar ties the rows together, until it is carried. Two rows are left over.
func.func @kernel(%a: memref<74x64xf32>, %sums: memref<74xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 72 step 3 {
    %old_final, %old_final_1, %old_final_2 = affine.for %j = 0 to 64 iter_args(%old = %zero, %old_1 = %zero, %old_2 = %zero) -> (f32, f32, f32) {
      %x = affine.load %a[%i, %j] : memref<74x64xf32>
      %new = arith.addf %old, %x : f32
      %x_1 = affine.load %a[%i + 1, %j] : memref<74x64xf32>
      %new_1 = arith.addf %old_1, %x_1 : f32
      %x_2 = affine.load %a[%i + 2, %j] : memref<74x64xf32>
      %new_2 = arith.addf %old_2, %x_2 : f32
      affine.yield %new, %new_1, %new_2 : f32, f32, f32
    }
    affine.store %old_final, %sums[%i] : memref<74xf32>
    affine.store %old_final_1, %sums[%i + 1] : memref<74xf32>
    affine.store %old_final_2, %sums[%i + 2] : memref<74xf32>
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
