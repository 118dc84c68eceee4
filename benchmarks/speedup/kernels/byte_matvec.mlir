// A quantized matrix times a vector.
func.func @byte_matvec(%A: memref<4096x1024xi8>, %v: memref<1024xi8>, %out: memref<4096xi32>) {
  affine.for %i = 0 to 4096 {
    affine.for %k = 0 to 1024 {
      %a = affine.load %A[%i, %k] : memref<4096x1024xi8>
      %b = affine.load %v[%k] : memref<1024xi8>
      %old = affine.load %out[%i] : memref<4096xi32>
      %x = arith.extsi %a : i8 to i32
      %y = arith.extsi %b : i8 to i32
      %p = arith.muli %x, %y : i32
      %new = arith.addi %old, %p : i32
      affine.store %new, %out[%i] : memref<4096xi32>
    }
  }
  return
}
