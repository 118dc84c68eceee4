// The callee counts on an alignment that only the temporary is certain to have.
func.func private @g(%a: memref<64xf32> {llvm.align = 64 : i64}, %o: memref<64xf32>) {
  memref.copy %a, %o : memref<64xf32> to memref<64xf32>
  return
}
func.func @f(%A: memref<64xf32>, %O: memref<64xf32>) {
  %T = memref.alloc() {alignment = 64} : memref<64xf32>
  memref.copy %A, %T : memref<64xf32> to memref<64xf32>
  func.call @g(%T, %O) : (memref<64xf32>, memref<64xf32>) -> ()
  return
}
// -----
// replace: @g(%T, => @g(%A,
// ^ unproven
// -----
// replace: alignment = 64 => alignment = 8
// ^ unproven
// -----
// replace: alignment = 64 => alignment = 128
// ^ equivalent
