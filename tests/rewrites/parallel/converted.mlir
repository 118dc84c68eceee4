func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %n: index) {
  affine.for %i = 1 to min affine_map<()[s0] -> (s0, 8)>()[%n] step 2 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%i] : memref<8xi32>
  }
  return
}
// ===== line 2: Convert
// refactor.rewrite: Convert to affine.parallel (assumes %b and %a do not alias)
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %n: index) {
  affine.parallel (%i) = (1) to (min(symbol(%n), 8)) step (2) {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%i] : memref<8xi32>
  }
  return
}
