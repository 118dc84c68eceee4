// %a_1 is taken, though its definition comes later in the text.
func.func @kernel(%A: memref<8xi32>, %B: memref<8xi32>) {
  cf.br ^first
^second:
  affine.store %a_1, %A[0] : memref<8xi32>
  affine.for %j = 0 to 8 {
    %a = affine.load %A[%j] : memref<8xi32>
    affine.store %a, %B[%j] : memref<8xi32>
  }
  affine.for %j = 0 to 8 {
    %a = affine.load %B[%j] : memref<8xi32>
    %b = arith.addi %a, %a : i32
    affine.store %b, %A[%j] : memref<8xi32>
  }
  return
^first:
  %a_1 = affine.load %B[2] : memref<8xi32>
  cf.br ^second
}
// ===== fix: fuse
// %a_1 is taken, though its definition comes later in the text.
func.func @kernel(%A: memref<8xi32>, %B: memref<8xi32>) {
  cf.br ^first
^second:
  affine.store %a_1, %A[0] : memref<8xi32>
  affine.for %j = 0 to 8 {
    %a_2 = affine.load %A[%j] : memref<8xi32>
    affine.store %a_2, %B[%j] : memref<8xi32>
    %a = affine.load %B[%j] : memref<8xi32>
    %b = arith.addi %a, %a : i32
    affine.store %b, %A[%j] : memref<8xi32>
  }
  return
^first:
  %a_1 = affine.load %B[2] : memref<8xi32>
  cf.br ^second
}
