func.func @kernel(%a: memref<16xi32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c4 {
    %lanes = vector.load %a[%i] : memref<16xi32>, vector<4xi32>
    %to = arith.addi %i, %c8 : index
    vector.store %lanes, %a[%to] : memref<16xi32>, vector<4xi32>
  }
  return
}
// ===== line 5: Raise the nest
// refactor.rewrite: Raise the nest of %i to affine ops
func.func @kernel(%a: memref<16xi32>) {
  affine.for %i = 0 to 8 step 4 {
    %lanes = affine.vector_load %a[%i] : memref<16xi32>, vector<4xi32>
    affine.vector_store %lanes, %a[%i + 8] : memref<16xi32>, vector<4xi32>
  }
  return
}
