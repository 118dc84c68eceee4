// The vectorizer of linalg gathers by flat offsets, which reach past the row that is named.
func.func @f(%A: memref<4x4xi32>, %I: memref<4xi32>, %B: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %on = arith.constant dense<true> : vector<4xi1>
  %zero = arith.constant dense<0> : vector<4xi32>
  %last = arith.constant dense<15> : vector<4xi32>
  %seven = arith.constant dense<7> : vector<4xi32>
  %raw = vector.load %I[%c0] : memref<4xi32>, vector<4xi32>
  %high = arith.ori %raw, %seven : vector<4xi32>
  %i = arith.andi %high, %last : vector<4xi32>
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %g = vector.gather %A[%c0, %c0] [%i], %on, %zero : memref<4x4xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.store %last, %A[%c1, %c0] : memref<4x4xi32>, vector<4xi32>
  vector.store %g, %B[%c0] : memref<4xi32>, vector<4xi32>
  return
}
// -----
// replace: %c3 = => vector.store %last, %A[%c1, %c0] : memref<4x4xi32>, vector<4xi32> %c3 =
// ^ unproven
// -----
// replace: %raw, %seven => %seven, %raw
// ^ equivalent
