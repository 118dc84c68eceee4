// LLVM compiles the callee for the alignment that its argument states, which %H lacks.
func.func private @g(%a: memref<64xf32> {llvm.align = 64 : i64}, %o: memref<64xf32> {llvm.noalias}) attributes {no_inline} {
  affine.for %i = 0 to 64 {
    %v = affine.load %a[%i] : memref<64xf32>
    %w = arith.mulf %v, %v : f32
    affine.store %w, %o[%i] : memref<64xf32>
  }
  return
}
func.func @f(%P: memref<260xi8> {llvm.noalias}, %O: memref<64xf32> {llvm.noalias}) {
  %c4 = arith.constant 4 : index
  %H = memref.view %P[%c4][] : memref<260xi8> to memref<64xf32>
  %T = memref.alloc() {alignment = 64} : memref<64xf32>
  memref.copy %H, %T : memref<64xf32> to memref<64xf32>
  func.call @g(%T, %O) : (memref<64xf32>, memref<64xf32>) -> ()
  return
}
// ===== fix: forward
// unchanged
