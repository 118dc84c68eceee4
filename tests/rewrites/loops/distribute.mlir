// The second statement feeds the first, and the last two feed each other.
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %c: memref<8xi32>, %d: memref<8xi32>) {
  affine.for %i = 1 to 8 {
    // Reads what the next statement wrote one iteration ago.
    %x = affine.load %b[%i - 1] : memref<8xi32>
    affine.store %x, %a[%i] : memref<8xi32>
    %y = affine.load %d[0] : memref<8xi32>
    affine.store %y, %b[%i] : memref<8xi32>
    %z = affine.load %d[%i - 1] : memref<8xi32>
    affine.store %z, %c[%i] : memref<8xi32>
    %w = affine.load %c[%i - 1] : memref<8xi32>
    affine.store %w, %d[%i] : memref<8xi32>
  }
  return
}
// ===== steps: 3 distribute
// Distribute %i (assumes distinct arguments)
// The second statement feeds the first, and the last two feed each other.
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %c: memref<8xi32>, %d: memref<8xi32>) {
  affine.for %i = 1 to 8 {
    %y = affine.load %d[0] : memref<8xi32>
    affine.store %y, %b[%i] : memref<8xi32>
  }
  affine.for %i = 1 to 8 {
    // Reads what the next statement wrote one iteration ago.
    %x = affine.load %b[%i - 1] : memref<8xi32>
    affine.store %x, %a[%i] : memref<8xi32>
  }
  affine.for %i = 1 to 8 {
    %z = affine.load %d[%i - 1] : memref<8xi32>
    affine.store %z, %c[%i] : memref<8xi32>
    %w = affine.load %c[%i - 1] : memref<8xi32>
    affine.store %w, %d[%i] : memref<8xi32>
  }
  return
}
