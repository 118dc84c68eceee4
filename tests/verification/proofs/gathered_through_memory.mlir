// One version computes a subscript from data in a loop of its own.
func.func @gather(%I: memref<8xi64>, %T: memref<16xf32>, %out: memref<8xf32>) {
  %c0 = arith.constant 0 : i64
  %c16 = arith.constant 16 : i64
  %signs = memref.alloca() : memref<8xi1>
  affine.for %i = 0 to 8 {
    %k = affine.load %I[%i] : memref<8xi64>
    %is_negative = arith.cmpi slt, %k, %c0 : i64
    affine.store %is_negative, %signs[%i] : memref<8xi1>
  }
  affine.for %i = 0 to 8 {
    %k = affine.load %I[%i] : memref<8xi64>
    %from_end = affine.load %signs[%i] : memref<8xi1>
    %raised = arith.addi %k, %c16 : i64
    %chosen = arith.select %from_end, %raised, %k : i64
    %j = arith.index_cast %chosen : i64 to index
    %x = memref.load %T[%j] : memref<16xf32>
    affine.store %x, %out[%i] : memref<8xf32>
  }
  return
}
// -----
// replace: affine.load %signs[%i] : memref<8xi1> => arith.cmpi slt, %k, %c0 : i64
// ^ equivalent
// -----
// replace: affine.load %signs[%i] : memref<8xi1> => arith.cmpi sle, %k, %c0 : i64
// ^ unproven
