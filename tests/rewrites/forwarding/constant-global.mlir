memref.global "private" constant @gain : memref<10xi32> = dense<3>
func.func @kernel(%data: memref<10xi32>) {
  %g = memref.get_global @gain : memref<10xi32>
  affine.for %i = 0 to 10 {
    %k = affine.load %g[%i] : memref<10xi32>
    %v = affine.load %data[%i] : memref<10xi32>
    %p = arith.muli %v, %k : i32
    affine.store %p, %data[%i] : memref<10xi32>
  }
  return
}
// ===== fix: forward
memref.global "private" constant @gain : memref<10xi32> = dense<3>
func.func @kernel(%data: memref<10xi32>) {
  affine.for %i = 0 to 10 {
    %k = arith.constant 3 : i32
    %v = affine.load %data[%i] : memref<10xi32>
    %p = arith.muli %v, %k : i32
    affine.store %p, %data[%i] : memref<10xi32>
  }
  return
}
