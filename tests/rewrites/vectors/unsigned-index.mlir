// %back is poison while %i is below %k. The select drops that lane, but the others count from it.
func.func @selected(%A: memref<4xi64>, %k: index) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 4 {
    %back = arith.subi %i, %k overflow<nuw> : index
    %twice = arith.addi %back, %back : index
    %is_past = arith.cmpi uge, %i, %k : index
    %chosen = arith.select %is_past, %twice, %c0 : index
    %v = arith.index_cast %chosen : index to i64
    affine.store %v, %A[%i] : memref<4xi64>
  }
  return
}
func.func @subscript(%A: memref<4xi64>, %x: i64) {
  %c1 = arith.constant 1 : index
  affine.for %j = 1 to 5 {
    %back = arith.subi %j, %c1 overflow<nuw> : index
    memref.store %x, %A[%back] : memref<4xi64>
  }
  return
}
// ===== steps: @selected/%i vectorize=4
// refused: the arith.subi at line 5 has `nuw`, so it may be poison in the lane that the others count from
// ===== steps: @subscript/%j vectorize=4
// Vectorize %j with 4 lanes
// %back is poison while %i is below %k. The select drops that lane, but the others count from it.
func.func @selected(%A: memref<4xi64>, %k: index) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 4 {
    %back = arith.subi %i, %k overflow<nuw> : index
    %twice = arith.addi %back, %back : index
    %is_past = arith.cmpi uge, %i, %k : index
    %chosen = arith.select %is_past, %twice, %c0 : index
    %v = arith.index_cast %chosen : index to i64
    affine.store %v, %A[%i] : memref<4xi64>
  }
  return
}
func.func @subscript(%A: memref<4xi64>, %x: i64) {
  %c1 = arith.constant 1 : index
  %x_vec = vector.broadcast %x : i64 to vector<4xi64>
  affine.for %j = 1 to 5 step 4 {
    %back = arith.subi %j, %c1 overflow<nuw> : index
    vector.store %x_vec, %A[%back] : memref<4xi64>, vector<4xi64>
  }
  return
}
