func.func @blur(%image: memref<?x?xf32>, %weights: memref<3x3xf32>, %out: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %height = memref.dim %image, %c0 : memref<?x?xf32>
  %width = memref.dim %image, %c1 : memref<?x?xf32>
  %rows = arith.subi %height, %c2 : index
  %columns = arith.subi %width, %c2 : index
  %inner = memref.subview %out[1, 1] [%rows, %columns] [1, 1] : memref<?x?xf32> to memref<?x?xf32, strided<[?, 1], offset: ?>>
  linalg.conv_2d ins(%image, %weights : memref<?x?xf32>, memref<3x3xf32>) outs(%inner : memref<?x?xf32, strided<[?, 1], offset: ?>>)
  return
}
