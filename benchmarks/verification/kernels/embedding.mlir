func.func @embedding(%tokens: memref<?xi32>, %table: memref<4x?xf32>, %out: memref<?x?xf32>) {
  linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]
  } ins(%tokens : memref<?xi32>) outs(%out : memref<?x?xf32>) {
  ^bb0(%token: i32, %old: f32):
    %row = arith.index_cast %token : i32 to index
    %column = linalg.index 1 : index
    %entry = memref.load %table[%row, %column] : memref<4x?xf32>
    linalg.yield %entry : f32
  }
  return
}
