// No copy may take a name that stands between a use of `%v` and the loop.
func.func @kernel(%B: memref<4xi32>, %x: i32) {
  cf.br ^init
^work:
  affine.store %v, %B[0] : memref<4xi32>
  affine.for %i = 1 to 4 {
    %s_1 = affine.load %B[%i] : memref<4xi32>
    %s_2 = arith.addi %s_1, %v : i32
    affine.store %s_2, %B[%i] : memref<4xi32>
  }
  return
^init:
  %v = affine.for %j = 0 to 2 iter_args(%acc = %x) -> (i32) {
    %s = arith.muli %acc, %acc : i32
    affine.yield %s : i32
  }
  cf.br ^work
}
// ===== steps: 13 unroll=full
// Unroll %j fully
// No copy may take a name that stands between a use of `%v` and the loop.
func.func @kernel(%B: memref<4xi32>, %x: i32) {
  cf.br ^init
^work:
  affine.store %s_3, %B[0] : memref<4xi32>
  affine.for %i = 1 to 4 {
    %s_1 = affine.load %B[%i] : memref<4xi32>
    %s_2 = arith.addi %s_1, %s_3 : i32
    affine.store %s_2, %B[%i] : memref<4xi32>
  }
  return
^init:
  %s = arith.muli %x, %x : i32
  %s_3 = arith.muli %s, %s : i32
  cf.br ^work
}
