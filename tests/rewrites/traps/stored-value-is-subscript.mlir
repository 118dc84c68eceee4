// The cell is another in each iteration.
func.func @kernel(%A: memref<8xindex>, %B: memref<8xindex>) {
  affine.for %i = 0 to 8 {
    %x = arith.andi %i, %i : index
    %v = memref.load %A[%x] : memref<8xindex>
    affine.store %v, %B[%i] : memref<8xindex>
    memref.store %x, %A[%x] : memref<8xindex>
  }
  return
}
// ===== line 3: Carry
// not offered
