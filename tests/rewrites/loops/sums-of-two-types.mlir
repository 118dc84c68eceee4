// Both views add to the same four bytes, but only one of them carries from byte to byte.
func.func @f(%A: memref<8x8xi32>, %pool: memref<8xi8>, %x: vector<4xi8>) {
  %c0 = arith.constant 0 : index
  %word = memref.view %pool[%c0][] : memref<8xi8> to memref<1xi32>
  %bytes = memref.view %pool[%c0][] : memref<8xi8> to memref<1xvector<4xi8>>
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %v = affine.load %A[%i, %j] : memref<8x8xi32>
      %w = affine.load %word[0] : memref<1xi32>
      %w_next = arith.addi %w, %v : i32
      affine.store %w_next, %word[0] : memref<1xi32>
      %b = affine.load %bytes[0] : memref<1xvector<4xi8>>
      %b_next = arith.addi %b, %x : vector<4xi8>
      affine.store %b_next, %bytes[0] : memref<1xvector<4xi8>>
    }
  }
  return
}
// ===== steps: %i interchange
// refused: iteration (%i = 1, %j = 0) would overwrite %bytes[0] (line 14) before iteration (%i = 0, %j = 1) reads it (line 9)
