// A narrow sum equals a wide integer only where that does not wrap around.
func.func @f(%A: memref<100xi8>, %B: memref<100xi32>) {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c4 = arith.constant 4 : i8
  %w4 = arith.constant 4 : i32
  %n = arith.constant 100 : i8
  scf.for %i = %c0 to %n step %c1 : i8 {
    %k = arith.index_cast %i : i8 to index
    %x = memref.load %A[%k] : memref<100xi8>
    %m = arith.muli %i, %c4 : i8
    %s = arith.addi %x, %m : i8
    %d = arith.subi %s, %x : i8
    %narrow = arith.extsi %d : i8 to i32
    %w = arith.extsi %i : i8 to i32
    %wide = arith.muli %w, %w4 : i32
    memref.store %narrow, %B[%k] : memref<100xi32>
  }
  return
}
// -----
// replace: store %narrow => store %wide
// ^ different
