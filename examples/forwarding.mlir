// Loads of values that are already at hand, and a store that nothing reads.
func.func @scale(%in: memref<100xf32> {llvm.noalias}, %squares: memref<100xf32> {llvm.noalias}, %out: memref<100xf32> {llvm.noalias}) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 100 {
    affine.store %zero, %out[%i] : memref<100xf32>
    %x = affine.load %in[%i] : memref<100xf32>
    %again = affine.load %in[%i] : memref<100xf32>
    %square = arith.mulf %x, %again : f32
    affine.store %square, %squares[%i] : memref<100xf32>
    %stored = affine.load %squares[%i] : memref<100xf32>
    %cube = arith.mulf %stored, %x : f32 // x^3
    affine.store %cube, %out[%i] : memref<100xf32>
  }
  return
}
