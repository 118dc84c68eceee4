// In order, no store would come before the load of its cell. But the iterations have no order.
func.func @kernel(%A: memref<6xi32>) {
  %old = memref.alloc() : memref<6xi32>
  memref.copy %A, %old : memref<6xi32> to memref<6xi32>
  affine.parallel (%i) = (0) to (5) {
    %next = affine.load %old[%i + 1] : memref<6xi32>
    affine.store %next, %A[%i] : memref<6xi32>
  }
  memref.dealloc %old : memref<6xi32>
  return
}
// ===== fix: forward
// unchanged
