func.func @square(%A: memref<4xf32>, %B: memref<4xf32>, %x: f32) {
  affine.for %i = 0 to 4 {
    affine.store %x, %A[%i] : memref<4xf32>
    %a = affine.load %A[%i] : memref<4xf32>
    %b = arith.mulf %a, %a : f32
    affine.store %b, %B[%i] : memref<4xf32>
  }
  return
}
// -----
func.func @square(%A: memref<4xf32>, %B: memref<4xf32>, %x: f32) {
  affine.for %i = 0 to 4 {
    %a = affine.load %A[%i] : memref<4xf32>
    affine.store %x, %A[%i] : memref<4xf32>
    %b = arith.mulf %a, %a : f32
    affine.store %b, %B[%i] : memref<4xf32>
  }
  return
}
// ^ different: %B[0] ends as 0.062586, not 0.89654
//   line 3 has moved from line 4: %a = affine.load %A[%i] : memref<4xf32>
//   now, %A[0] at line 3 for %i = 0 reads what it held on entry
//   before, %A[0] at line 4 for %i = 0 reads the value stored at line 3 for %i = 0
