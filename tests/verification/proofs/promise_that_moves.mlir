// The outside function may well write the argument that is now said to be only read.
func.func private @copy(memref<2xi32> {llvm.readonly}, memref<2xi32>)
func.func @f(%A: memref<2xi32>, %B: memref<2xi32>) {
  func.call @copy(%A, %B) : (memref<2xi32>, memref<2xi32>) -> ()
  return
}
// -----
// replace: {llvm.readonly}, memref<2xi32>) => , memref<2xi32> {llvm.readonly})
// ^ unproven
// -----
// replace: {llvm.readonly} =>
// ^ equivalent
