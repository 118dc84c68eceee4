// The view may lie outside its buffer, and the assertion is its check.
func.func @f(%n: index, %k: index, %x: f32) -> f32 {
  %t = memref.alloc(%n) : memref<?xf32>
  affine.for %i = 0 to %n {
    affine.store %x, %t[%i] : memref<?xf32>
  }
  %ok = arith.cmpi ult, %k, %n : index
  %sum = affine.for %i = 0 to 4 iter_args(%acc = %x) -> (f32) {
    cf.assert %ok, "k is out of range"
    %cell = memref.subview %t[%k] [1] [1] : memref<?xf32> to memref<1xf32, strided<[1], offset: ?>>
    %v = affine.load %cell[0] : memref<1xf32, strided<[1], offset: ?>>
    %next = arith.addf %acc, %v : f32
    affine.yield %next : f32
  }
  return %sum : f32
}
// ===== steps: 11 hoist
// refused: it may trap, and would move above the cf.assert at line 9, which may not return
