func.func @quantized(%a: memref<?x?xi8>, %transposed: memref<?x?xi8>, %x: memref<?xi8>, %y: memref<?xi32>) {
  linalg.transpose ins(%a : memref<?x?xi8>) outs(%transposed : memref<?x?xi8>) permutation = [1, 0]
  linalg.matvec ins(%transposed, %x : memref<?x?xi8>, memref<?xi8>) outs(%y : memref<?xi32>)
  return
}
