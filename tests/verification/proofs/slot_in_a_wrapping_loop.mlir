// A loop that is compared by its body also reaches the memrefs that it loads from a slot.
func.func @f(%n: i8) -> i32 {
  %c0 = arith.constant 0 : i8
  %c2 = arith.constant 2 : i8
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %B = memref.alloca() : memref<i32>
  affine.store %zero, %B[] : memref<i32>
  %p = memref.alloca() : memref<memref<i32>>
  affine.store %B, %p[] : memref<memref<i32>>
  scf.for %i = %c0 to %n step %c2 : i8 {
    %q = affine.load %p[] : memref<memref<i32>>
    %x = affine.load %q[] : memref<i32>
    %y = arith.addi %x, %one : i32
    affine.store %y, %q[] : memref<i32>
  }
  %r = affine.load %B[] : memref<i32>
  return %r : i32
}
// -----
// replace: store %y => store %one
// ^ different
// -----
// replace: addi %x, %one => addi %one, %x
// ^ equivalent
