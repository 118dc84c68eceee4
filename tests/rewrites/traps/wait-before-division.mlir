// The division has to follow the wait of its own iteration, and precede no other.
func.func @f(%a: memref<8x8xi32>, %b: memref<8x8xi32>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %d = affine.load %a[%i, %j] : memref<8x8xi32>
      func.call @wait(%d) : (i32) -> ()
      %q = arith.divui %d, %d : i32
      affine.store %q, %b[%i, %j] : memref<8x8xi32>
    }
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
// ===== steps: 3 interchange
// refused: could not be proven legal: the runs of the call of @wait at line 6, which may not return, would change their order; distribute %i first (distribute at line 3); the nest is then @f/%i:2
// ===== steps: 3 parallelize
// refused: it could not be proven parallel: no iteration touches a cell that another writes, but the call of @wait at line 6 may not return, and so decides whether the later ones run
