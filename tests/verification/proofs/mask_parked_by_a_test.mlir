// The test of a `while` parks another mask each time it runs.
func.func @f(%A: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %v = arith.constant dense<7> : vector<4xi32>
  %M = memref.alloca() : memref<vector<4xi1>>
  %first = vector.create_mask %c1 : vector<4xi1>
  %r = scf.while (%i = %c1) : (index) -> index {
    %m = vector.create_mask %i : vector<4xi1>
    memref.store %m, %M[] : memref<vector<4xi1>>
    %c = arith.cmpi slt, %i, %c4 : index
    scf.condition(%c) %i : index
  } do {
  ^bb0(%j: index):
    %l = memref.load %M[] : memref<vector<4xi1>>
    vector.maskedstore %A[%c0], %l, %v : memref<4xi32>, vector<4xi1>, vector<4xi32>
    %k = arith.addi %j, %c1 : index
    scf.yield %k : index
  }
  return
}
// -----
// replace: %l, %v => %first, %v
// ^ different
