// The parser would bind a `%s` in the first block to the next `%s` of the text, in the loop.
func.func @kernel(%A: memref<4xi32>, %B: memref<4xi32>, %x: i32) {
  cf.br ^init
^work:
  affine.store %v, %B[0] : memref<4xi32>
  affine.for %i = 1 to 4 {
    %s = affine.load %B[%i] : memref<4xi32>
    %r = arith.muli %s, %s : i32
    affine.store %r, %B[%i] : memref<4xi32>
  }
  return
^init:
  %s:2 = arith.mului_extended %x, %x : i32
  affine.store %s#0, %A[0] : memref<4xi32>
  affine.store %s#1, %A[1] : memref<4xi32>
  %v = affine.load %A[0] : memref<4xi32>
  cf.br ^work
}
// ===== fix: forward
// The parser would bind a `%s` in the first block to the next `%s` of the text, in the loop.
func.func @kernel(%A: memref<4xi32>, %B: memref<4xi32>, %x: i32) {
  cf.br ^init
^work:
  affine.store %s_1#0, %B[0] : memref<4xi32>
  affine.for %i = 1 to 4 {
    %s = affine.load %B[%i] : memref<4xi32>
    %r = arith.muli %s, %s : i32
    affine.store %r, %B[%i] : memref<4xi32>
  }
  return
^init:
  %s_1:2 = arith.mului_extended %x, %x : i32
  affine.store %s_1#0, %A[0] : memref<4xi32>
  affine.store %s_1#1, %A[1] : memref<4xi32>
  cf.br ^work
}
