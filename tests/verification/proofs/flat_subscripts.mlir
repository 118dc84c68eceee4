// A subscript that is not affine is in bounds if the first version has it too.
func.func @row_ends(%A: memref<?xf32>, %out: memref<9xf32>, %n: index) {
  affine.for %i = 0 to 8 {
    %k = arith.muli %i, %n : index
    %x = memref.load %A[%k] : memref<?xf32>
    affine.store %x, %out[0] : memref<9xf32>
  }
  return
}
// -----
func.func @row_ends(%A: memref<?xf32>, %out: memref<9xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    %odd = affine.apply affine_map<(i) -> (2 * i + 1)>(%i)
    %k = arith.muli %odd, %n : index
    %x = memref.load %A[%k] : memref<?xf32>
    affine.store %x, %out[0] : memref<9xf32>
  }
  return
}
// ^ equivalent
// -----
// replace: 0 to 4 => -1 to 4
// ^ different
