// What -convert-vector-to-scf makes of a masked transfer: the mask passes through memory.
func.func @fill(%A: memref<?x?xf32>, %v: vector<4xf32>, %m: index, %n: index) {
  %c0 = arith.constant 0 : index
  %mask = vector.create_mask %m, %n : vector<2x4xi1>
  %rows = vector.broadcast %v : vector<4xf32> to vector<2x4xf32>
  vector.transfer_write %rows, %A[%c0, %c0], %mask {in_bounds = [true, true]}
      : vector<2x4xf32>, memref<?x?xf32>
  return
}
// -----
func.func @fill(%A: memref<?x?xf32>, %v: vector<4xf32>, %m: index, %n: index) {
  %c0 = arith.constant 0 : index
  %mask = vector.create_mask %m, %n : vector<2x4xi1>
  %none = vector.create_mask %c0, %c0 : vector<2x4xi1>
  %parked = memref.alloca() : memref<vector<2x4xi1>>
  memref.store %mask, %parked[] : memref<vector<2x4xi1>>
  %rows = vector.type_cast %parked : memref<vector<2x4xi1>> to memref<2xvector<4xi1>>
  affine.for %i = 0 to 2 {
    %row = affine.load %rows[%i] : memref<2xvector<4xi1>>
    vector.transfer_write %v, %A[%i, %c0], %row {in_bounds = [true]} : vector<4xf32>, memref<?x?xf32>
    // Here the mask may be cleared.
  }
  return
}
// ^ equivalent
// -----
// replace: %rows[%i] => %rows[0]
// ^ unproven
// -----
// replace: // Here the mask may be cleared. => memref.store %none, %parked[] : memref<vector<2x4xi1>>
// ^ unproven
