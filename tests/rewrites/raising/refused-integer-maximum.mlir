func.func @kernel(%a: memref<8xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %r = scf.parallel (%i) = (%c0) to (%c8) step (%c1) init (%x) -> i32 {
    %v = memref.load %a[%i] : memref<8xi32>
    scf.reduce(%v : i32) {
    ^bb0(%left: i32, %right: i32):
      %both = arith.maxsi %left, %right : i32
      scf.reduce.return %both : i32
    }
  }
  return %r : i32
}
// ===== steps: 5 raise
// refused: its result `%r` is reduced by `arith.maxsi` on `i32`, which `affine.parallel` does not offer
