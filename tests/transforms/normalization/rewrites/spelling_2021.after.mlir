func @f(%m: memref<8x?xf32>, %axis: index) -> (index, index) {
  %c1 = constant 1 : index
  %rows = memref.dim %m, %c1 : memref<8x?xf32>
  %size_stored = memref.dim %m, %c1 : memref<8x?xf32>
  %c8 = constant 8 : index
  %is_axis1 = cmpi "eq", %axis, %c1 : index
  %size = select %is_axis1, %c8, %size_stored : index
  return %rows, %size : index, index
}
