// Guards on the first and the last iteration.
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.if affine_set<(d0) : (d0 - 1 >= 0)>(%i) {
      // The left neighbour.
      %l = affine.load %a[%i - 1] : memref<8xi32>
      affine.store %l, %b[%i] : memref<8xi32>
    } else {
      affine.store %x, %b[%i] : memref<8xi32>
    }
    affine.if affine_set<(d0) : (6 - d0 >= 0)>(%i) {
      affine.store %x, %a[%i + 1] : memref<8xi32>
    }
  }
  return
}
// ===== steps: 3 peel
// Peel %i
// Guards on the first and the last iteration.
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %x: i32) {
  affine.store %x, %b[0] : memref<8xi32>
  affine.store %x, %a[1] : memref<8xi32>
  affine.for %i = 1 to 7 {
    // The left neighbour.
    %l = affine.load %a[%i - 1] : memref<8xi32>
    affine.store %l, %b[%i] : memref<8xi32>
    affine.store %x, %a[%i + 1] : memref<8xi32>
  }
  %l = affine.load %a[6] : memref<8xi32>
  affine.store %l, %b[7] : memref<8xi32>
  return
}
