// The linker may put another function in the place of a weak one.
func.func @g(%x: i32) -> i32 attributes {llvm.linkage = #llvm.linkage<weak>} {
  return %x : i32
}
func.func @f(%x: i32) -> i32 {
  %r = func.call @g(%x) : (i32) -> i32
  return %r : i32
}
// -----
// replace: return %r => return %x
// =====
// A weak function is called though its body does nothing.
func.func @hook() attributes {llvm.linkage = #llvm.linkage<weak>} {
  return
}
func.func @f() {
  func.call @hook() : () -> ()
  return
}
// -----
// replace: func.call @hook() : () -> () =>
// =====
// A function has lost its C interface.
func.func @f(%x: i32) -> i32 attributes {llvm.emit_c_interface} {
  return %x : i32
}
// -----
// replace: attributes {llvm.emit_c_interface} =>
// =====
// Lowering hands these attributes to LLVM, although they lack its prefix.
func.func @f(%x: f32) -> f32 {
  %y = arith.addf %x, %x : f32
  return %y : f32
}
// -----
// replace: -> f32 { => -> f32 attributes {CConv = #llvm.cconv<win64cc>} {
// -----
// replace: -> f32 { => -> f32 attributes {denormal_fp_math = "preserve-sign"} {
// =====
// A function promises what it does not keep.
func.func @f(%A: memref<f32>, %x: f32) -> memref<f32> {
  affine.store %x, %A[] : memref<f32>
  return %A : memref<f32>
}
// -----
// replace: -> memref<f32> { => -> memref<f32> attributes {passthrough = ["noreturn"]} {
// -----
// replace: -> memref<f32> { => -> memref<f32> attributes {llvm.readnone} {
// -----
// replace: -> memref<f32> { => -> (memref<f32> {llvm.noalias}) {
// -----
// replace: %A: memref<f32>, => %A: memref<f32> {llvm.readonly},
// =====
// A narrow result is no longer extended as the caller expects.
func.func @f(%x: i8) -> (i8 {llvm.signext}) {
  return %x : i8
}
// -----
// replace: llvm.signext => llvm.zeroext
// =====
// The declaration of an outside function has gained a promise, or another interface.
func.func private @g(memref<f32>)
func.func @f(%A: memref<f32>) {
  func.call @g(%A) : (memref<f32>) -> ()
  return
}
// -----
// replace: private @g(memref<f32>) => private @g(memref<f32>) attributes {llvm.readnone}
// -----
// replace: private @g(memref<f32>) => private @g(memref<f32>) attributes {llvm.emit_c_interface}
// =====
// An inlined callee has gained a promise that its caller breaks.
func.func private @g(%x: i32) -> i32 {
  return %x : i32
}
func.func @f() -> i32 {
  %c = arith.constant 50 : i32
  %r = func.call @g(%c) : (i32) -> i32
  return %r : i32
}
// -----
// replace: %x: i32 => %x: i32 {llvm.range = #llvm.constant_range<i32, 0, 10>}
// =====
// A global that another file defines has become one that nothing initializes.
memref.global @w : memref<i32>
func.func @f() -> i32 {
  %w = memref.get_global @w : memref<i32>
  %x = affine.load %w[] : memref<i32>
  return %x : i32
}
// -----
// replace: memref.global @w : memref<i32> => memref.global @w : memref<i32> = uninitialized
// =====
// Other files no longer see the global that it writes.
memref.global @w : memref<i32> = dense<0>
func.func @f(%x: i32) {
  %w = memref.get_global @w : memref<i32>
  affine.store %x, %w[] : memref<i32>
  return
}
// -----
// replace: memref.global @w => memref.global "private" @w
// =====
// Indices have 32 bits here.
module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i64>>} {
func.func @f(%a: i64) -> i64 {
  %n = arith.index_cast %a : i64 to index
  %r = arith.index_cast %n : index to i64
  return %r : i64
}
}
// -----
// replace: return %r => return %a
