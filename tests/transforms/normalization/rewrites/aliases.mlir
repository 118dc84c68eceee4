#never_used = affine_map<(i) -> (i + 1)>
#shared = affine_map<(i) -> (i * 2)>

#only_here = affine_map<(i) -> (i * 3)> // every third

!shared = memref<4xf32, #shared>

func.func @f(%free: !shared, %held: !shared, %other: memref<4xf32, #only_here>) {
  // #only_here in a comment keeps nothing alive.
  "other.op"(%held) : (!shared) -> ()
  %v = affine.load %free[1 // the second
                        ] : !shared
  return
}
