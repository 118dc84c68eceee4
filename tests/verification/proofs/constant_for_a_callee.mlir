// A callee that stores back what it has loaded is equivalent, but must not be given a constant.
memref.global "private" constant @t : memref<2xi32> = dense<[1, 2]>
func.func private @g(%A: memref<2xi32>) -> i32 {
  %x = affine.load %A[0] : memref<2xi32>
  return %x : i32
}
func.func @f() -> i32 {
  %t = memref.get_global @t : memref<2xi32>
  %x = func.call @g(%t) : (memref<2xi32>) -> i32
  return %x : i32
}
// -----
// replace: 0] : memref<2xi32> => 0] : memref<2xi32> affine.store %x, %A[0] : memref<2xi32>
// ^ different
