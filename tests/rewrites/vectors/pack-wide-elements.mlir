// A load of these elements counts on more alignment than a cache line's.
func.func @f(%A: memref<8x8xvector<32xi32>>, %B: memref<8x8xvector<32xi32>> {llvm.noalias}) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 4 {
      %v = affine.load %A[%j, 0] : memref<8x8xvector<32xi32>>
      affine.store %v, %B[%i, %j] : memref<8x8xvector<32xi32>>
    }
  }
  return
}
// ===== steps: %i pack=%A
// Pack %A into memref<4xvector<32xi32>> for the %i loop
// A load of these elements counts on more alignment than a cache line's.
func.func @f(%A: memref<8x8xvector<32xi32>>, %B: memref<8x8xvector<32xi32>> {llvm.noalias}) {
  %A_packed = memref.alloc() {alignment = 128 : i64} : memref<4xvector<32xi32>>
  affine.for %j_pack = 0 to 4 {
    %A_element = affine.load %A[%j_pack, 0] : memref<8x8xvector<32xi32>>
    affine.store %A_element, %A_packed[%j_pack] : memref<4xvector<32xi32>>
  }
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 4 {
      %v = affine.load %A_packed[%j] : memref<4xvector<32xi32>>
      affine.store %v, %B[%i, %j] : memref<8x8xvector<32xi32>>
    }
  }
  memref.dealloc %A_packed : memref<4xvector<32xi32>>
  return
}
