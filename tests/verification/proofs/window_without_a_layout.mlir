// A window at the corner may have a type without a layout, though its rows have gaps.
func.func @f(%A: memref<4x4xi32>) -> (i32, memref<?x?xi32>) {
  %two = arith.constant 2 : index
  %four = arith.constant 4 : index
  %T = memref.alloc(%four, %four) : memref<?x?xi32>
  memref.copy %A, %T : memref<4x4xi32> to memref<?x?xi32>
  %V = memref.subview %T[0, 0] [%two, %two] [1, 1] : memref<?x?xi32> to memref<?x?xi32>
  %R = memref.alloc(%two, %two) : memref<?x?xi32>
  linalg.copy ins(%V : memref<?x?xi32>) outs(%R : memref<?x?xi32>)
  %x = affine.load %V[1, 0] : memref<?x?xi32>
  return %x, %R : i32, memref<?x?xi32>
}
// -----
// replace: %x = affine.load %V[1, 0] : memref<?x?xi32> => %W = memref.cast %V : memref<?x?xi32> to memref<2x2xi32> %x = affine.load %W[1, 0] : memref<2x2xi32>
// ^ unproven
// -----
// replace: %x = affine.load %V[1, 0] : memref<?x?xi32> => %W = memref.cast %V : memref<?x?xi32> to memref<2x?xi32> %x = affine.load %W[1, 0] : memref<2x?xi32>
// ^ equivalent
// -----
// replace: return %x, %R => return %x, %V
// ^ unproven
