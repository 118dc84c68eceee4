func.func @centered_rows(%x: memref<?x?xf32>, %sums: memref<?xf32>, %out: memref<?x?xf32>) {
  linalg.reduce { arith.addf } ins(%x : memref<?x?xf32>) outs(%sums : memref<?xf32>) dimensions = [1]
  linalg.broadcast ins(%sums : memref<?xf32>) outs(%out : memref<?x?xf32>) dimensions = [1]
  linalg.sub ins(%x, %out : memref<?x?xf32>, memref<?x?xf32>) outs(%out : memref<?x?xf32>)
  return
}
