// Each statement needs the other's last value.
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 1 to 8 {
    %x = affine.load %b[%i - 1] : memref<8xi32>
    affine.store %x, %a[%i] : memref<8xi32>
    %y = affine.load %a[%i] : memref<8xi32>
    %z = arith.addi %y, %y : i32
    affine.store %z, %b[%i] : memref<8xi32>
  }
  return
}
// ===== steps: 3 distribute
// refused: iteration %i = 2 would read %b[1] (line 4) before iteration %i = 1 writes it (line 8)
