// The product of two negative bounds is positive.
func.func @fill(%A: memref<?x?xindex>, %m: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %m step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      memref.store %j, %A[%i, %j] : memref<?x?xindex>
    }
  }
  return
}
// -----
func.func @fill(%A: memref<?x?xindex>, %m: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.maxsi %m, %c0 : index
  %cells = arith.muli %rows, %n : index
  scf.for %k = %c0 to %cells step %c1 {
    %i = arith.divsi %k, %n : index
    %j = arith.remsi %k, %n : index
    memref.store %j, %A[%i, %j] : memref<?x?xindex>
  }
  return
}
// ^ equivalent
// -----
// replace: arith.muli %rows, %n => arith.muli %m, %n
// ^ unproven
