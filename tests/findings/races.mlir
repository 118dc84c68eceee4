func.func @f(%a: memref<16xi32>, %b: memref<16xi32>, %x: i32, %k: index) {
  affine.parallel (%i) = (0) to (8) {
  // ^ parallel-race: iterations of this parallel loop race: iteration %i = 0 writes %a[0] (line 3), and iteration %i = 1 writes it (line 3)
    affine.store %x, %a[%i floordiv 2] : memref<16xi32>
  }
  "test.barrier"() : () -> ()
  affine.parallel (%i) = (0) to (8) {
    %only_for_some_k = affine.load %b[%i + symbol(%k)] : memref<16xi32>
    affine.store %only_for_some_k, %b[%i] : memref<16xi32>
  }
  return
}
