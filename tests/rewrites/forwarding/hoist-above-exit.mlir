// The call guards the division, so the load and its subscript stay below it.
func.func private @exit(i32)
func.func @scale(%A: memref<8xi32>, %d: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c3 = arith.constant 3 : i32
  %L = memref.alloca() : memref<8xi32>
  memref.copy %A, %L : memref<8xi32> to memref<8xi32>
  %n = arith.constant 7 : i32
  %r = affine.for %i = 0 to 8 iter_args(%s = %c0) -> i32 {
    %bad = arith.cmpi eq, %d, %c0 : i32
    scf.if %bad {
      func.call @exit(%c3) : (i32) -> ()
    }
    %q = arith.divui %n, %d : i32
    %k = arith.index_cast %q : i32 to index
    %v = memref.load %L[%k] : memref<8xi32>
    %u = arith.addi %s, %v : i32
    affine.yield %u : i32
  }
  return %r : i32
}
memref.global "private" @data : memref<8xi32> = dense<5>
func.func @main() {
  %A = memref.get_global @data : memref<8xi32>
  %zero = arith.constant 0 : i32
  %r = call @scale(%A, %zero) : (memref<8xi32>, i32) -> i32
  vector.print %r : i32
  return
}
// ===== line 16: Hoist
// not offered
