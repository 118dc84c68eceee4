// The loop hands on `%y`, which the block above has its own use for.
func.func @kernel(%B: memref<4xi32>, %x: i32) {
  cf.br ^init
^work:
  affine.for %i = 0 to 4 {
    %y = affine.load %B[%i] : memref<4xi32>
    %r = arith.addi %y, %v : i32
    affine.store %r, %B[%i] : memref<4xi32>
  }
  return
^init:
  %y = arith.muli %x, %x : i32
  %v = affine.for %j = 0 to 1 iter_args(%acc = %x) -> (i32) {
    affine.yield %y : i32
  }
  cf.br ^work
}
// ===== steps: 13 unroll=full
// refused: `%y` would stand for two values; rename one of them first
