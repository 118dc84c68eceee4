// A memref that data has chosen may be the buffer that is freed.
func.func @f(%A: memref<4xi32>, %B: memref<4xi32>) -> i32 {
  %T = memref.alloc() : memref<4xi32>
  memref.copy %A, %T : memref<4xi32> to memref<4xi32>
  %x = affine.load %T[0] : memref<4xi32>
  %y = affine.load %A[1] : memref<4xi32>
  %c = arith.cmpi ne, %x, %y : i32
  %M = arith.select %c, %T, %B : memref<4xi32>
  %v = affine.load %M[0] : memref<4xi32>
  memref.dealloc %T : memref<4xi32>
  return %v : i32
}
// -----
// replace: return %v : i32 => %w = affine.load %M[0] : memref<4xi32> return %w : i32
// ^ unproven
// -----
// replace: ne, %x, %y => ne, %y, %x
// ^ equivalent
