// MLIR ignores `cast` and `indexing_maps` on the named ops that do not define them.
// It does follow the maps that it has memoized.
#same = affine_map<(i, j) -> (i, j)>
#flipped = affine_map<(i, j) -> (j, i)>
func.func @f(%A: memref<2x2xi8>, %x: memref<2xi8>, %y: memref<2xi32>, %B: memref<2x2xi8>, %z: memref<2xi32>) {
  linalg.matvec ins(%A, %x : memref<2x2xi8>, memref<2xi8>) outs(%y : memref<2xi32>)
  linalg.add ins(%A, %A : memref<2x2xi8>, memref<2x2xi8>) outs(%B : memref<2x2xi8>)
  linalg.copy ins(%x : memref<2xi8>) outs(%z : memref<2xi32>)
  return
}
// -----
// replace: linalg.matvec => linalg.matvec {cast = #linalg.type_fn<cast_unsigned>}
// ^ equivalent
// -----
// replace: linalg.add => linalg.add {indexing_maps = [#flipped, #same, #same]}
// ^ equivalent
// -----
// replace: linalg.copy => linalg.copy {cast = #linalg.type_fn<cast_unsigned>}
// ^ different
// -----
// replace: linalg.add => linalg.add {linalg.memoized_indexing_maps = [#same, #same, #same]}
// ^ equivalent
// -----
// replace: linalg.matvec => linalg.matvec {linalg.memoized_indexing_maps = [#flipped, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>]}
// ^ unproven
