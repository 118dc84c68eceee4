#m = affine_map<(i)[s] -> (i + s)>
func.func @f(%A: memref<8xf32>, %pad: i32) {
  affine.for %t = 0 to 4 {
    %s = arith.index_cast %pad : i32 to index
    %T = memref.alloc()[%s] : memref<8xf32, #m>
    affine.for %i = 0 to 8 {
      %a = affine.load %A[%i] : memref<8xf32>
      affine.store %a, %T[%i] : memref<8xf32, #m>
    }
    affine.for %i = 0 to 8 {
      %a = affine.load %T[7 - %i] : memref<8xf32, #m>
      affine.store %a, %A[%i] : memref<8xf32>
    }
    memref.dealloc %T : memref<8xf32, #m>
  }
  return
}
