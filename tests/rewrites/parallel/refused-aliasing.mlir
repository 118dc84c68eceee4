// set: assume-distinct-arguments = false
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%i] : memref<8xi32>
  }
  return
}
// ===== line 3: Convert
// disabled: it could not be proven parallel: %b and %a may alias
