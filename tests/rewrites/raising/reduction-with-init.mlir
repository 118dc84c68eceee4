func.func @kernel(%a: memref<8xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %r = scf.parallel (%i) = (%c0) to (%c8) step (%c1) init (%x) -> i32 {
    %v = memref.load %a[%i] : memref<8xi32>
    scf.reduce(%v : i32) {
    ^bb0(%left: i32, %right: i32):
      %both = arith.addi %left, %right : i32
      scf.reduce.return %both : i32
    }
  }
  return %r : i32
}
// ===== steps: 5 raise
// Raise the nest of %i to affine ops
func.func @kernel(%a: memref<8xi32>, %x: i32) -> i32 {
  %r = affine.parallel (%i) = (0) to (8) reduce ("addi") -> (i32) {
    %v = affine.load %a[%i] : memref<8xi32>
    affine.yield %v : i32
  }
  %r_total = arith.addi %x, %r : i32
  return %r_total : i32
}
