// Iteration 0 of the division must not run before the last wait, which touches no memory.
func.func @f(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %d = affine.load %a[%i] : memref<8xi32>
    func.call @wait(%d) : (i32) -> ()
    affine.store %d, %b[%i] : memref<8xi32>
  }
  affine.for %j = 0 to 8 {
    %d = affine.load %b[%j] : memref<8xi32>
    %q = arith.remui %d, %d : i32
    affine.store %q, %b[%j] : memref<8xi32>
  }
  return
}
func.func private @wait(%d: i32) {
  %zero = arith.constant 0 : i32
  scf.while : () -> () {
    %stuck = arith.cmpi eq, %d, %zero : i32
    scf.condition(%stuck)
  } do {
    scf.yield
  }
  return
}
// ===== line 8: Fuse with
// disabled: could not be proven legal: once fused, arith.remui at line 10, which may trap, would run before the call of @wait at line 5, which may not return
