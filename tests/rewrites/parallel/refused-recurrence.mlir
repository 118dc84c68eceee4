func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 1 to 8 {
    %x = affine.load %a[%i - 1] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%i] : memref<8xi32>
  }
  return
}
// ===== line 2: Convert
// disabled: iteration %i = 2 reads %a[1], written at %i = 1 (read after write, line 3 and line 5)
