// The last copy takes the place of `%v`, and so cannot be called `%s`.
func.func @kernel(%B: memref<4xi32>, %x: i32) {
  cf.br ^init
^work:
  affine.for %i = 0 to 4 {
    %s = affine.load %B[%i] : memref<4xi32>
    %r = arith.addi %s, %v : i32
    affine.store %r, %B[%i] : memref<4xi32>
  }
  return
^init:
  %v = affine.for %j = 0 to 1 iter_args(%acc = %x) -> (i32) {
    %s = arith.muli %acc, %acc : i32
    affine.yield %s : i32
  }
  cf.br ^work
}
// ===== steps: 12 unroll=full
// Unroll %j fully
// The last copy takes the place of `%v`, and so cannot be called `%s`.
func.func @kernel(%B: memref<4xi32>, %x: i32) {
  cf.br ^init
^work:
  affine.for %i = 0 to 4 {
    %s = affine.load %B[%i] : memref<4xi32>
    %r = arith.addi %s, %s_1 : i32
    affine.store %r, %B[%i] : memref<4xi32>
  }
  return
^init:
  %s_1 = arith.muli %x, %x : i32
  cf.br ^work
}
