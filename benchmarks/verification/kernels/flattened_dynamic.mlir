func.func @flattened(%a: memref<?x4xf32>, %b: memref<?x4xf32>) {
  %x = memref.collapse_shape %a [[0, 1]] : memref<?x4xf32> into memref<?xf32>
  %y = memref.collapse_shape %b [[0, 1]] : memref<?x4xf32> into memref<?xf32>
  linalg.mul ins(%x, %y : memref<?xf32>, memref<?xf32>) outs(%y : memref<?xf32>)
  return
}
