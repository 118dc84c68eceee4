func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) -> i32 {
  %sum = affine.parallel (%i) = (0) to (8) reduce ("addi") -> i32 {
    %x = affine.load %a[%i] : memref<8xi32>
    affine.yield %x : i32
  }
  affine.for %j = 0 to 8 {
    %x = affine.load %a[%j] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%j] : memref<8xi32>
  }
  return %sum : i32
}
// ===== line 6: Fuse with
// disabled: could not be proven legal: the results of the first loop can be carried only from one affine.for into another
