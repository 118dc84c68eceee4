// A callee's promises bind each caller, and they bind its own body wherever it is called.
memref.global "private" @t : memref<2xi32> = dense<[1, 2]>
func.func private @same(%x: i32 {llvm.range = #llvm.constant_range<i32, 0, 8>}) -> i32 {
  return %x : i32
}
func.func private @kept(%x: i32) -> (i32 {llvm.range = #llvm.constant_range<i32, 0, 8>}) {
  return %x : i32
}
func.func private @pure(%a: memref<2xi32>) -> i32 attributes {llvm.readnone} {
  %one = arith.constant 1 : i32
  return %one : i32
}
func.func private @reset(%a: memref<2xi32> {llvm.noalias}) {
  %t = memref.get_global @t : memref<2xi32>
  %x = affine.load %a[0] : memref<2xi32>
  affine.store %x, %t[0] : memref<2xi32>
  return
}
func.func @f(%x: i32) -> (i32, i32, i32) {
  %seven = arith.constant 7 : i32
  %low = arith.andi %x, %seven : i32
  %a = func.call @same(%low) : (i32) -> i32
  %b = func.call @kept(%low) : (i32) -> i32
  %t = memref.get_global @t : memref<2xi32>
  %T = memref.alloc() : memref<2xi32>
  memref.copy %t, %T : memref<2xi32> to memref<2xi32>
  func.call @reset(%T) : (memref<2xi32>) -> ()
  %U = memref.alloc() : memref<2xi32>
  %one = arith.constant 1 : i32
  affine.store %one, %U[0] : memref<2xi32>
  %c = func.call @pure(%U) : (memref<2xi32>) -> i32
  return %a, %b, %c : i32, i32, i32
}
// -----
// replace: %a = func.call @same(%low) : (i32) -> i32 => %a = arith.andi %x, %seven : i32
// ^ equivalent
// -----
// replace: %a = func.call @same(%low) : (i32) -> i32 => %s = func.call @same(%x) : (i32) -> i32 %a = arith.andi %s, %seven : i32
// ^ unproven
// -----
// replace: %b = func.call @kept(%low) : (i32) -> i32 => %s = func.call @kept(%x) : (i32) -> i32 %b = arith.andi %s, %seven : i32
// ^ unproven
// -----
// replace: @reset(%T) => @reset(%t)
// ^ unproven
// -----
// replace: return %one : i32 => %first = affine.load %a[0] : memref<2xi32> return %first : i32
// ^ unproven
