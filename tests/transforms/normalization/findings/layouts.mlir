// Nobody could normalize these layouts, whatever uses them.
func.func @f(%s: index) {
  %negative = memref.alloc() : memref<1xf32, affine_map<(i) -> (i - 1)>>
//| normalization-blocked at %negative: %negative cannot be normalized: its layout sends [0] to [-1], and a subscript cannot be negative
  %folded = memref.alloc() : memref<2xf32, affine_map<(i) -> (i floordiv 2)>>
//| normalization-blocked at %folded: %folded cannot be normalized: its layout is not one-to-one: [0] and [1] both go to [0]
  %scaled = memref.alloc()[%s] : memref<4xf32, affine_map<(i)[s] -> (i * s)>>
//| normalization-blocked at %scaled: %scaled cannot be normalized: its layout multiplies or divides by a run-time value, so it may not be one-to-one
  "other.op"(%scaled) : (memref<4xf32, affine_map<(i)[s] -> (i * s)>>) -> ()
  return
}

func.func private @respelled(%m: memref<8xf32, strided<[2]>>) -> f32 {
//| normalization-blocked at %m: %m cannot be normalized: affine.load uses it (line 11)
//|   line 11: affine.load uses %m
  %v = affine.load %m[1] : memref<8xf32, affine_map<(i) -> (i * 2)>>
  return %v : f32
}
