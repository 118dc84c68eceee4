// The rows have different lengths, and so are jammed only as far as they all reach.
func.func @kernel(%L: memref<200x200xf64>, %x: memref<200xf64>) {
  affine.for %i = 0 to 200 {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      %l = affine.load %L[%i, %j] : memref<200x200xf64>
      %known = affine.load %x[%j] : memref<200xf64>
      %old = affine.load %x[%i] : memref<200xf64>
      %p = arith.mulf %l, %known : f64
      %new = arith.subf %old, %p : f64
      affine.store %new, %x[%i] : memref<200xf64>
    }
    %sum = affine.load %x[%i] : memref<200xf64>
    %pivot = affine.load %L[%i, %i] : memref<200x200xf64>
    %solved = arith.divf %sum, %pivot : f64
    affine.store %solved, %x[%i] : memref<200xf64>
  }
  return
}
// ===== optimize: all
// @kernel/%i tile=3: tiles %i, for the next step
// @kernel/%i_tile peel: splits off the iterations of %i_tile that differ, for the next step
// @kernel/%i_tile/%i/%j split=%i_tile: splits the range of %j in two, for the next step
// @kernel/%i_tile/%i distribute: splits the body of %i, for the next step
// @kernel/%i_tile/%i unroll-jam=3: runs 3 iterations of %i side by side: the innermost loop no longer waits on one chain of results (assumes %L and %x do not alias)
// @kernel forward: removes redundant loads, dead stores and unused buffers
// @kernel/%i_tile/%j carry: keeps the sums of %j in iter_args: no other store can then seem to overwrite them
// The rows have different lengths, and so are jammed only as far as they all reach.
func.func @kernel(%L: memref<200x200xf64>, %x: memref<200xf64>) {
  affine.for %i_tile = 0 to 198 step 3 {
    affine.if affine_set<(d0) : (d0 - 3 >= 0)>(%i_tile) {
      %old_init = affine.load %x[%i_tile] : memref<200xf64>
      %old_1_init = affine.load %x[%i_tile + 1] : memref<200xf64>
      %old_2_init = affine.load %x[%i_tile + 2] : memref<200xf64>
      %old_final, %old_1_final, %old_2_final = affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i_tile) iter_args(%old = %old_init, %old_1 = %old_1_init, %old_2 = %old_2_init) -> (f64, f64, f64) {
        %l = affine.load %L[%i_tile, %j] : memref<200x200xf64>
        %known = affine.load %x[%j] : memref<200xf64>
        %p = arith.mulf %l, %known : f64
        %new = arith.subf %old, %p : f64
        %l_1 = affine.load %L[%i_tile + 1, %j] : memref<200x200xf64>
        %p_1 = arith.mulf %l_1, %known : f64
        %new_1 = arith.subf %old_1, %p_1 : f64
        %l_2 = affine.load %L[%i_tile + 2, %j] : memref<200x200xf64>
        %p_2 = arith.mulf %l_2, %known : f64
        %new_2 = arith.subf %old_2, %p_2 : f64
        affine.yield %new, %new_1, %new_2 : f64, f64, f64
      }
      affine.store %old_final, %x[%i_tile] : memref<200xf64>
      affine.store %old_1_final, %x[%i_tile + 1] : memref<200xf64>
      affine.store %old_2_final, %x[%i_tile + 2] : memref<200xf64>
    }
    affine.for %i = affine_map<(d0) -> (d0)>(%i_tile) to affine_map<(d0) -> (d0 + 3)>(%i_tile) {
      affine.for %j = affine_map<(d0) -> (d0)>(%i_tile) to affine_map<(d0) -> (d0)>(%i) {
        %l = affine.load %L[%i, %j] : memref<200x200xf64>
        %known = affine.load %x[%j] : memref<200xf64>
        %old = affine.load %x[%i] : memref<200xf64>
        %p = arith.mulf %l, %known : f64
        %new = arith.subf %old, %p : f64
        affine.store %new, %x[%i] : memref<200xf64>
      }
      %sum = affine.load %x[%i] : memref<200xf64>
      %pivot = affine.load %L[%i, %i] : memref<200x200xf64>
      %solved = arith.divf %sum, %pivot : f64
      affine.store %solved, %x[%i] : memref<200xf64>
    }
  }
  affine.for %i = 198 to 200 {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      %l = affine.load %L[%i, %j] : memref<200x200xf64>
      %known = affine.load %x[%j] : memref<200xf64>
      %old = affine.load %x[%i] : memref<200xf64>
      %p = arith.mulf %l, %known : f64
      %new = arith.subf %old, %p : f64
      affine.store %new, %x[%i] : memref<200xf64>
    }
    %sum = affine.load %x[%i] : memref<200xf64>
    %pivot = affine.load %L[%i, %i] : memref<200x200xf64>
    %solved = arith.divf %sum, %pivot : f64
    affine.store %solved, %x[%i] : memref<200xf64>
  }
  return
}
