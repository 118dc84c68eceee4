func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%i] : memref<8xi32>
  } {unroll = 2} loc("square.c":2:3)
  affine.for %j = 0 to 8 {
    %x = affine.load %b[%j] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%j] : memref<8xi32>
  } {pipelined}
  return
}
// ===== fix: fuse
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %j = 0 to 8 {
    %x_1 = affine.load %a[%j] : memref<8xi32>
    %y_1 = arith.muli %x_1, %x_1 : i32
    affine.store %y_1, %b[%j] : memref<8xi32>
    %x = affine.load %b[%j] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%j] : memref<8xi32>
  } {pipelined, unroll = 2} loc("square.c":2:3)
  return
}
