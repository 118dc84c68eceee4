// Each iteration reads what another wrote before the barrier, so none may run on its own.
func.func @exchange(%a: memref<4xf32>, %b: memref<4xf32>) {
  affine.parallel (%t) = (0) to (4) {
    %v = affine.load %b[%t] : memref<4xf32>
    affine.store %v, %a[%t] : memref<4xf32>
    "threads.barrier"() : () -> ()
    %w = affine.load %a[3 - %t] : memref<4xf32>
    affine.store %w, %b[%t] : memref<4xf32>
  }
  return
}
// ===== steps: 3 peel
// refused: could not be proven legal: an op in the parallel loop may wait for its other iterations, as a barrier does, so they have to run together
// ===== steps: 3 unroll=full
// refused: could not be proven legal: an op in the parallel loop may wait for its other iterations, as a barrier does, so they have to run together
