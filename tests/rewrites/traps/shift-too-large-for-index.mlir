// The distance between the two ranges does not fit in 64 bits.
func.func @k(%A: memref<?xi8>, %B: memref<?xi8>) {
  affine.for %i = 9223372036854775800 to 9223372036854775807 {
    %a = affine.load %A[%i - 9223372036854775800] : memref<?xi8>
    affine.store %a, %B[%i - 9223372036854775800] : memref<?xi8>
  }
  affine.for %i = -9223372036854775807 to -9223372036854775800 {
    %a = affine.load %B[%i + 9223372036854775807] : memref<?xi8>
    %c = arith.addi %a, %a : i8
    affine.store %c, %A[%i + 9223372036854775807] : memref<?xi8>
  }
  return
}
// ===== fix: fuse
// unchanged
