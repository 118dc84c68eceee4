func.func @kernel(%v: memref<7xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %s = memref.alloca() : memref<1xi32>
  %p = memref.alloca() : memref<1xi32>
  affine.store %zero, %s[0] : memref<1xi32>
  affine.store %one, %p[0] : memref<1xi32>
  affine.for %i = 0 to 7 {
    %p0 = affine.load %p[0] : memref<1xi32>
    %s0 = affine.load %s[0] : memref<1xi32>
    %x = affine.load %v[%i] : memref<7xi32>
    %s1 = arith.addi %s0, %x : i32
    %p1 = arith.muli %p0, %x : i32
    affine.store %s1, %s[0] : memref<1xi32>
    affine.store %p1, %p[0] : memref<1xi32>
  }
  %a = affine.load %s[0] : memref<1xi32>
  %b = affine.load %p[0] : memref<1xi32>
  %r = arith.xori %a, %b : i32
  return %r : i32
}
