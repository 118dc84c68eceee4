// The cast promises a size that only the assertion checks.
func.func @f(%n: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %A = memref.alloc(%n) : memref<?xf32>
  %ok = arith.cmpi ne, %n, %c0 : index
  %sum = affine.for %i = 0 to 4 iter_args(%acc = %x) -> (f32) {
    cf.assert %ok, "empty"
    %one = memref.cast %A : memref<?xf32> to memref<1xf32>
    %v = affine.load %one[0] : memref<1xf32>
    %next = arith.addf %acc, %v : f32
    affine.yield %next : f32
  }
  return %sum : f32
}
// ===== steps: 9 hoist
// refused: it may trap, and would move above the cf.assert at line 7, which may not return
