#start = affine_map<(d) -> (d)>
#end = affine_map<(d) -> (d + 4)>
func.func @kernel(%a: memref<16x16xi32>, %x: memref<16xi32>, %w: memref<16xi32>) {
  affine.for %ii = 0 to 16 step 4 {
    affine.for %jj = 0 to 16 step 4 {
      affine.for %i = #start(%ii) to #end(%ii) {
        affine.for %j = #start(%jj) to #end(%jj) {
          %v = affine.load %a[%j, %i] : memref<16x16xi32>
          %old = affine.load %x[%i] : memref<16xi32>
          %new = arith.addi %old, %v : i32
          affine.store %new, %x[%i] : memref<16xi32>
        }
      }
    }
  }
  affine.for %i = 0 to 16 {
    %p = affine.load %x[%i] : memref<16xi32>
    affine.store %p, %w[%i] : memref<16xi32>
  }
  return
}
// ===== line 16: Fuse with
// refactor.rewrite: Fuse with the loop at line 4 (undoes the tiling), at depth 1, interchanging the loops of the first nest (assumes distinct arguments)
#start = affine_map<(d) -> (d)>
#end = affine_map<(d) -> (d + 4)>
func.func @kernel(%a: memref<16x16xi32>, %x: memref<16xi32>, %w: memref<16xi32>) {
  affine.for %i = 0 to 16 {
    affine.for %jj = 0 to 16 step 4 {
      affine.for %j = #start(%jj) to #end(%jj) {
        %v = affine.load %a[%j, %i] : memref<16x16xi32>
        %old = affine.load %x[%i] : memref<16xi32>
        %new = arith.addi %old, %v : i32
        affine.store %new, %x[%i] : memref<16xi32>
      }
    }
    %p = affine.load %x[%i] : memref<16xi32>
    affine.store %p, %w[%i] : memref<16xi32>
  }
  return
}
// ===== fix: fuse
// unchanged
