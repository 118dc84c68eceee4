#both = {
  indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> ()>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
  iterator_types = ["parallel", "reduction"]
}
func.func @generic(%A: memref<?x?xf32>, %x: f32, %sums: memref<?xf32>, %places: memref<?x?xindex>) {
  linalg.generic #both ins(%A, %x : memref<?x?xf32>, f32) outs(%sums, %places : memref<?xf32>, memref<?x?xindex>) {
  ^bb0(%a: f32, %scale: f32, %sum: f32, %unused: index):
    %term = arith.mulf %a, %scale : f32
    %new = arith.addf %sum, %term : f32
    %j = linalg.index 1 : index
    linalg.yield %new, %j : f32, index
  }
  return
}
func.func @shapes(%A: memref<2x3x4xf32>, %T: memref<3x4x2xf32>, %R: memref<2x4xf32>, %B: memref<2x5x4xf32>, %M: memref<2x4xf32>) {
  linalg.transpose ins(%A : memref<2x3x4xf32>) outs(%T : memref<3x4x2xf32>) permutation = [1, 2, 0]
  linalg.reduce { arith.subf } ins(%A : memref<2x3x4xf32>) outs(%R : memref<2x4xf32>) dimensions = [1]
  linalg.broadcast ins(%R : memref<2x4xf32>) outs(%B : memref<2x5x4xf32>) dimensions = [1]
  linalg.map { arith.divf } ins(%R, %M : memref<2x4xf32>, memref<2x4xf32>) outs(%M : memref<2x4xf32>)
  linalg.reduce ins(%B : memref<2x5x4xf32>) outs(%R : memref<2x4xf32>) dimensions = [1]
    (%in: f32, %total: f32) {
      %new = arith.subf %in, %total : f32
      linalg.yield %new : f32
    }
  return
}
func.func @elementwise(%A: memref<6xf32>, %B: memref<6xf32>, %C: memref<6xf32>, %I: memref<6xi8>, %J: memref<6xi32>, %x: f32) {
  linalg.fill ins(%x : f32) outs(%C : memref<6xf32>)
  linalg.sub ins(%A, %C : memref<6xf32>, memref<6xf32>) outs(%C : memref<6xf32>)
  linalg.max ins(%B, %C : memref<6xf32>, memref<6xf32>) outs(%B : memref<6xf32>)
  linalg.square ins(%B : memref<6xf32>) outs(%A : memref<6xf32>)
  linalg.exp ins(%C : memref<6xf32>) outs(%C : memref<6xf32>)
  linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%I : memref<6xi8>) outs(%J : memref<6xi32>)
  linalg.mul ins(%J, %J : memref<6xi32>, memref<6xi32>) outs(%J : memref<6xi32>)
  return
}
func.func @explicit_maps(%A: memref<4x3xi8>, %B: memref<4x5xi8>, %C: memref<3x5xi32>) {
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>] ins(%A, %B : memref<4x3xi8>, memref<4x5xi8>) outs(%C : memref<3x5xi32>)
  linalg.contract indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>] ins(%A, %B : memref<4x3xi8>, memref<4x5xi8>) outs(%C : memref<3x5xi32>)
  return
}
