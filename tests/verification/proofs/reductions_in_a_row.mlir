// In the older form of `scf.parallel`, each result has an `scf.reduce` of its own.
func.func @f(%A: memref<4xi32>) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %z = arith.constant 0 : i32
  %r:2 = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%z, %z) -> (i32, i32) {
    %x = memref.load %A[%i] : memref<4xi32>
    scf.reduce(%x) : i32 {
    ^bb0(%a: i32, %b: i32):
      %s = arith.addi %a, %b : i32
      scf.reduce.return %s : i32
    }
    scf.reduce(%x) : i32 {
    ^bb0(%a: i32, %b: i32):
      %s = arith.ori %a, %b : i32
      scf.reduce.return %s : i32
    }
    scf.yield
  }
  return %r#0, %r#1 : i32, i32
}
// -----
// replace: ori => xori
// ^ unproven
