func.func @kernel(%A: memref<3x5xi8>, %B: memref<5x10xi8>, %C: memref<3x10xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 3 {
    // Each column is a sum of its own.
    affine.for %j = 0 to 10 {
      %sum, %count = affine.for %k = 0 to 5 iter_args(%s = %zero, %n = %zero) -> (i32, i32) {
        %a = affine.load %A[%i, %k] : memref<3x5xi8>
        %b = affine.load %B[%k, %j] : memref<5x10xi8> // A row of B.
        %wide_a = arith.extsi %a : i8 to i32
        %wide_b = arith.extsi %b : i8 to i32
        %p = arith.muli %wide_a, %wide_b : i32
        %t = arith.addi %s, %p overflow<nsw> : i32
        %m = arith.addi %n, %wide_a : i32
        affine.yield %t, %m : i32, i32
      }
      %is_small = arith.cmpi slt, %sum, %count : i32
      %r = arith.select %is_small, %zero, %sum : i32
      affine.store %r, %C[%i, %j] {tag} : memref<3x10xi32> loc("c")
    } {hot}
  }
  return
}
// ===== steps: %i/%j vectorize=4
// Vectorize %j with 4 lanes (assumes distinct arguments)
func.func @kernel(%A: memref<3x5xi8>, %B: memref<5x10xi8>, %C: memref<3x10xi32>) {
  %zero = arith.constant 0 : i32
  %zero_vec = vector.broadcast %zero : i32 to vector<4xi32>
  affine.for %i = 0 to 3 {
    // Each column is a sum of its own.
    affine.for %j = 0 to 8 step 4 {
      %sum, %count = affine.for %k = 0 to 5 iter_args(%s = %zero_vec, %n = %zero) -> (vector<4xi32>, i32) {
        %a = affine.load %A[%i, %k] : memref<3x5xi8>
        %b = affine.vector_load %B[%k, %j] : memref<5x10xi8>, vector<4xi8> // A row of B.
        %wide_a = arith.extsi %a : i8 to i32
        %wide_b = arith.extsi %b : vector<4xi8> to vector<4xi32>
        %wide_a_vec = vector.broadcast %wide_a : i32 to vector<4xi32>
        %p = arith.muli %wide_a_vec, %wide_b : vector<4xi32>
        %t = arith.addi %s, %p overflow<nsw> : vector<4xi32>
        %m = arith.addi %n, %wide_a : i32
        affine.yield %t, %m : vector<4xi32>, i32
      }
      %count_vec = vector.broadcast %count : i32 to vector<4xi32>
      %is_small = arith.cmpi slt, %sum, %count_vec : vector<4xi32>
      %r = arith.select %is_small, %zero_vec, %sum : vector<4xi1>, vector<4xi32>
      affine.vector_store %r, %C[%i, %j] {tag} : memref<3x10xi32>, vector<4xi32> loc("c")
    } {hot}
    affine.for %j = 8 to 10 {
      %sum, %count = affine.for %k = 0 to 5 iter_args(%s = %zero, %n = %zero) -> (i32, i32) {
        %a = affine.load %A[%i, %k] : memref<3x5xi8>
        %b = affine.load %B[%k, %j] : memref<5x10xi8>
        %wide_a = arith.extsi %a : i8 to i32
        %wide_b = arith.extsi %b : i8 to i32
        %p = arith.muli %wide_a, %wide_b : i32
        %t = arith.addi %s, %p overflow<nsw> : i32
        %m = arith.addi %n, %wide_a : i32
        affine.yield %t, %m : i32, i32
      }
      %is_small = arith.cmpi slt, %sum, %count : i32
      %r = arith.select %is_small, %zero, %sum : i32
      affine.store %r, %C[%i, %j] {tag} : memref<3x10xi32> loc("c")
    } {hot}
  }
  return
}
// ===== line 5: Vectorize
// refactor.rewrite: Vectorize %j with 8 lanes (assumes distinct arguments)
func.func @kernel(%A: memref<3x5xi8>, %B: memref<5x10xi8>, %C: memref<3x10xi32>) {
  %zero = arith.constant 0 : i32
  %zero_vec = vector.broadcast %zero : i32 to vector<8xi32>
  affine.for %i = 0 to 3 {
    // Each column is a sum of its own.
    affine.for %j = 0 to 8 step 8 {
      %sum, %count = affine.for %k = 0 to 5 iter_args(%s = %zero_vec, %n = %zero) -> (vector<8xi32>, i32) {
        %a = affine.load %A[%i, %k] : memref<3x5xi8>
        %b = affine.vector_load %B[%k, %j] : memref<5x10xi8>, vector<8xi8> // A row of B.
        %wide_a = arith.extsi %a : i8 to i32
        %wide_b = arith.extsi %b : vector<8xi8> to vector<8xi32>
        %wide_a_vec = vector.broadcast %wide_a : i32 to vector<8xi32>
        %p = arith.muli %wide_a_vec, %wide_b : vector<8xi32>
        %t = arith.addi %s, %p overflow<nsw> : vector<8xi32>
        %m = arith.addi %n, %wide_a : i32
        affine.yield %t, %m : vector<8xi32>, i32
      }
      %count_vec = vector.broadcast %count : i32 to vector<8xi32>
      %is_small = arith.cmpi slt, %sum, %count_vec : vector<8xi32>
      %r = arith.select %is_small, %zero_vec, %sum : vector<8xi1>, vector<8xi32>
      affine.vector_store %r, %C[%i, %j] {tag} : memref<3x10xi32>, vector<8xi32> loc("c")
    } {hot}
    affine.for %j = 8 to 10 {
      %sum, %count = affine.for %k = 0 to 5 iter_args(%s = %zero, %n = %zero) -> (i32, i32) {
        %a = affine.load %A[%i, %k] : memref<3x5xi8>
        %b = affine.load %B[%k, %j] : memref<5x10xi8>
        %wide_a = arith.extsi %a : i8 to i32
        %wide_b = arith.extsi %b : i8 to i32
        %p = arith.muli %wide_a, %wide_b : i32
        %t = arith.addi %s, %p overflow<nsw> : i32
        %m = arith.addi %n, %wide_a : i32
        affine.yield %t, %m : i32, i32
      }
      %is_small = arith.cmpi slt, %sum, %count : i32
      %r = arith.select %is_small, %zero, %sum : i32
      affine.store %r, %C[%i, %j] {tag} : memref<3x10xi32> loc("c")
    } {hot}
  }
  return
}
// ===== steps: %i/%j vectorize=16
// refused: the affine.for at line 5 has fewer than 16 iterations
// ===== steps: %i/%j/%k vectorize=4
// refused: the affine.for at line 6 carries values from one iteration to the next, in an order that has to stay; vectorize a loop around it
// ===== steps: %i vectorize=2
// refused: the affine.load at line 7 does not go to the next cell in memory from one %i to the next; vectorize another loop, or pack its buffer first
