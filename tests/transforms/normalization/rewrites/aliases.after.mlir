#never_used = affine_map<(i) -> (i + 1)>
#shared = affine_map<(i) -> (i * 2)>

// every third

!shared = memref<4xf32, #shared>

func.func @f(%free: memref<7xf32>, %held: !shared, %other: memref<10xf32>) {
  // #only_here in a comment keeps nothing alive.
  "other.op"(%held) : (!shared) -> ()
  %v = affine.load %free[2] // the second
   : memref<7xf32>
  return
}
