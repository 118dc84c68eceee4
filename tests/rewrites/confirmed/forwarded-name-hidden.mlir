// The loop above has its own `%s`, so the forwarded value gets another name.
func.func @kernel(%A: memref<4xf32>, %B: memref<4xf32>, %x: f32) {
  cf.br ^init
^work:
  affine.for %i = 0 to 4 {
    %s = affine.load %B[%i] : memref<4xf32>
    %r = arith.mulf %s, %v : f32
    affine.store %r, %B[%i] : memref<4xf32>
  }
  return
^init:
  %s = arith.addf %x, %x : f32
  affine.store %s, %A[0] : memref<4xf32>
  %v = affine.load %A[0] : memref<4xf32>
  cf.br ^work
}
// ===== fix: forward
// The loop above has its own `%s`, so the forwarded value gets another name.
func.func @kernel(%A: memref<4xf32>, %B: memref<4xf32>, %x: f32) {
  cf.br ^init
^work:
  affine.for %i = 0 to 4 {
    %s = affine.load %B[%i] : memref<4xf32>
    %r = arith.mulf %s, %s_1 : f32
    affine.store %r, %B[%i] : memref<4xf32>
  }
  return
^init:
  %s_1 = arith.addf %x, %x : f32
  affine.store %s_1, %A[0] : memref<4xf32>
  cf.br ^work
}
