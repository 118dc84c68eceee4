// No race: each half ends before the other begins, which the symbols alone do not show.
func.func @reverse(%A: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %A, %c0 : memref<?xf32>
  %c2 = arith.constant 2 : index
  %h = arith.divui %n, %c2 : index
  %last = arith.subi %n, %c1 : index
  scf.parallel (%j) = (%c0) to (%h) step (%c1) {
    %k = arith.subi %last, %j : index
    %a = memref.load %A[%j] : memref<?xf32>
    %b = memref.load %A[%k] : memref<?xf32>
    memref.store %b, %A[%j] : memref<?xf32>
    memref.store %a, %A[%k] : memref<?xf32>
  }
  return
}
func.func @reflect_each_prefix(%A: memref<64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  scf.for %i = %c0 to %c64 step %c1 {
    %h = arith.shrui %i, %c1 : index
    scf.parallel (%j) = (%c0) to (%h) step (%c1) {
      %k = arith.subi %i, %j : index
      %b = memref.load %A[%k] : memref<64xf32>
      memref.store %b, %A[%j] : memref<64xf32>
    }
  }
  return
}
