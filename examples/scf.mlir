// y += transpose(A) * x, in scf loops, as -convert-linalg-to-loops writes them.
func.func @matvec(%A: memref<2048x2048xf32> {llvm.noalias}, %x: memref<2048xf32> {llvm.noalias},
                  %y: memref<2048xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 2048 : index
  scf.for %j = %c0 to %size step %c1 {
    scf.for %i = %c0 to %size step %c1 {
      %a = memref.load %A[%i, %j] : memref<2048x2048xf32>
      %weight = memref.load %x[%i] : memref<2048xf32>
      %old = memref.load %y[%j] : memref<2048xf32>
      %term = arith.mulf %a, %weight : f32
      %sum = arith.addf %old, %term : f32
      memref.store %sum, %y[%j] : memref<2048xf32>
    }
  }
  return
}
