// The vector holds four different bytes of the table.
// set: assume-distinct-arguments = true
memref.global "private" constant @bytes : memref<8xi8> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>
func.func @kernel(%out: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %g = memref.get_global @bytes : memref<8xi8>
  %words = memref.view %g[%c0][] : memref<8xi8> to memref<2xvector<4xi8>>
  %v = affine.load %words[1] : memref<2xvector<4xi8>>
  affine.vector_store %v, %out[0] : memref<4xi8>, vector<4xi8>
  return
}
// ===== fix: forward
// unchanged
