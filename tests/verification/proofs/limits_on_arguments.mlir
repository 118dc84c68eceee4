// LLVM may drop a store to a `readonly` argument, and takes a `writeonly` one to be unread.
func.func private @first(%a: memref<2xi32>, %b: memref<2xi32>) -> i32 {
  %x = affine.load %a[0] : memref<2xi32>
  return %x : i32
}
func.func @f(%A: memref<2xi32> {llvm.readonly}, %O: memref<2xi32> {llvm.writeonly}) -> i32 {
  %v = affine.load %A[0] : memref<2xi32>
  affine.store %v, %O[0] : memref<2xi32>
  %r = func.call @first(%A, %O) : (memref<2xi32>, memref<2xi32>) -> i32
  return %v : i32
}
// -----
// replace: return %v => return %r
// ^ equivalent
// -----
// replace: return %v => %w = affine.load %O[0] : memref<2xi32> return %w
// ^ unproven
// -----
// replace: return %v => affine.store %v, %A[0] : memref<2xi32> return %v
// ^ unproven
// -----
// replace: return %x => affine.store %x, %a[0] : memref<2xi32> return %x
// ^ unproven
