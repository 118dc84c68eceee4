// %k is neither a dim nor a symbol, so no slice can be written in it.
func.func @f(%A: memref<32xf32>, %B: memref<4x16xf32>, %off: i32) {
  affine.for %t = 0 to 4 {
    %k = arith.index_cast %off : i32 to index
    %T = memref.alloc() : memref<32xf32>
    affine.for %i = 0 to 32 {
      %a = affine.load %A[%i] : memref<32xf32>
      %s = arith.mulf %a, %a : f32
      affine.store %s, %T[%i] : memref<32xf32>
    }
    affine.for %j = 0 to 16 {
      %x = arith.addi %j, %k : index
      %v = memref.load %T[%x] : memref<32xf32>
      affine.store %v, %B[%t, %j] : memref<4x16xf32>
    }
    memref.dealloc %T : memref<32xf32>
  }
  return
}
// ===== fix: fuse
// unchanged
// ===== line 11: Fuse with
// disabled: once fused, iteration %j = 0 would read %T[1] (line 13) before iteration %i = 1 writes it (line 9), when %k = 1
