// Of two windows, only the one that is known to lie in its buffer may pass the assertion.
func.func @f(%k: index, %ok: i1, %x: f32) -> f32 {
  %A = memref.alloc() : memref<8xf32>
  %inside = memref.subview %A[6] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: 6>>
  %any = memref.reinterpret_cast %A to offset: [%k], sizes: [2], strides: [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: ?>>
  %sum = affine.for %i = 0 to 4 iter_args(%acc = %x) -> (f32) {
    cf.assert %ok, "k is out of range"
    %v = affine.load %inside[1] : memref<2xf32, strided<[1], offset: 6>>
    %w = affine.load %any[1] : memref<2xf32, strided<[1], offset: ?>>
    %p = arith.mulf %v, %w : f32
    %next = arith.addf %acc, %p : f32
    affine.yield %next : f32
  }
  return %sum : f32
}
// ===== steps: 8 hoist
// Hoist the load of %inside[1] out of the %i loop
// Of two windows, only the one that is known to lie in its buffer may pass the assertion.
func.func @f(%k: index, %ok: i1, %x: f32) -> f32 {
  %A = memref.alloc() : memref<8xf32>
  %inside = memref.subview %A[6] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: 6>>
  %any = memref.reinterpret_cast %A to offset: [%k], sizes: [2], strides: [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: ?>>
  %v = affine.load %inside[1] : memref<2xf32, strided<[1], offset: 6>>
  %sum = affine.for %i = 0 to 4 iter_args(%acc = %x) -> (f32) {
    cf.assert %ok, "k is out of range"
    %w = affine.load %any[1] : memref<2xf32, strided<[1], offset: ?>>
    %p = arith.mulf %v, %w : f32
    %next = arith.addf %acc, %p : f32
    affine.yield %next : f32
  }
  return %sum : f32
}
// ===== steps: 9 hoist
// refused: it may trap, and would move above the cf.assert at line 7, which may not return
