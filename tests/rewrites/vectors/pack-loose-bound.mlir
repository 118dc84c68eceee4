// A limit may be the largest index, and no buffer of that size can be allocated.
func.func @f(%A: memref<8xf32>, %B: memref<?x16xf32>, %limit: index, %n: index) {
  affine.for %minimum = 0 to 8 {
    affine.for %j = 0 to min affine_map<()[s0, s1] -> (s0, s1)>()[%limit, %n] {
      %v = affine.load %B[%j, 0] : memref<?x16xf32>
      affine.store %v, %A[%minimum] : memref<8xf32>
    }
  }
  affine.for %guarded = 0 to 8 {
    affine.for %j = %limit to %n {
      affine.if affine_set<(d0) : (d0 >= 0)>(%j) {
        %v = affine.load %B[%j, 0] : memref<?x16xf32>
        affine.store %v, %A[%guarded] : memref<8xf32>
      }
    }
  }
  return
}
// ===== steps: %minimum pack=%B
// refused: no affine loops with tight bounds visit exactly the cells that the affine.load at line 5 touches
// ===== steps: %guarded pack=%B
// refused: no affine loops with tight bounds visit exactly the cells that the affine.load at line 12 touches
