// The dividing loop must not rise above the check.
func.func private @exit(i32)
func.func @scale(%A: memref<8xi32>, %d: i32) -> memref<8xi32> {
  %c0 = arith.constant 0 : i32
  %c3 = arith.constant 3 : i32
  %T = memref.alloc() : memref<8xi32>
  %R = memref.alloc() : memref<8xi32>
  affine.for %i = 0 to 8 {
    %a = affine.load %A[%i] : memref<8xi32>
    %s = arith.muli %a, %a : i32
    affine.store %s, %T[%i] : memref<8xi32>
  }
  %bad = arith.cmpi eq, %d, %c0 : i32
  scf.if %bad {
    func.call @exit(%c3) : (i32) -> ()
  }
  affine.for %i = 0 to 8 {
    %t = affine.load %T[%i] : memref<8xi32>
    %q = arith.divsi %t, %d : i32
    affine.store %q, %R[%i] : memref<8xi32>
  }
  memref.dealloc %T : memref<8xi32>
  return %R : memref<8xi32>
}
memref.global "private" @data : memref<8xi32> = dense<5>
func.func @main() {
  %A = memref.get_global @data : memref<8xi32>
  %zero = arith.constant 0 : i32
  %R = call @scale(%A, %zero) : (memref<8xi32>, i32) -> memref<8xi32>
  %r = affine.load %R[0] : memref<8xi32>
  vector.print %r : i32
  return
}
// ===== fix: fuse
// unchanged
// ===== line 17: Fuse with
// disabled: could not be proven legal: scf.if at line 14 has to stay between them: it may touch %A after the first loop reads %A, and may end the program before the second loop, which may trap
