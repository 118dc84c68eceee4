// The sizes of a `memref.reshape` are those that were stored in its list, which stay.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<?x?x8xf32>, %x: f32) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : i64
  %four = arith.constant 4 : i64
  %n = memref.dim %A, %c0 : memref<?x?x8xf32>
  %m = memref.dim %A, %c1 : memref<?x?x8xf32>
  %rows = arith.index_cast %n : index to i64
  %columns = arith.index_cast %m : index to i64
  %sizes = memref.alloca() : memref<4xi64>
  affine.store %rows, %sizes[0] : memref<4xi64>
  affine.store %columns, %sizes[1] : memref<4xi64>
  affine.store %two, %sizes[2] : memref<4xi64>
  affine.store %four, %sizes[3] : memref<4xi64>
  %heads = memref.reshape %A(%sizes) : (memref<?x?x8xf32>, memref<4xi64>) -> memref<?x?x2x4xf32>
  affine.store %x, %A[1, 2, 7] : memref<?x?x8xf32>
  %same = affine.load %heads[1, 2, 1, 3] : memref<?x?x2x4xf32>
  %other = affine.load %heads[1, 2, 0, 3] : memref<?x?x2x4xf32>
  return %same, %other : f32, f32
}
// ===== fix: forward
// The sizes of a `memref.reshape` are those that were stored in its list, which stay.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<?x?x8xf32>, %x: f32) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : i64
  %four = arith.constant 4 : i64
  %n = memref.dim %A, %c0 : memref<?x?x8xf32>
  %m = memref.dim %A, %c1 : memref<?x?x8xf32>
  %rows = arith.index_cast %n : index to i64
  %columns = arith.index_cast %m : index to i64
  %sizes = memref.alloca() : memref<4xi64>
  affine.store %rows, %sizes[0] : memref<4xi64>
  affine.store %columns, %sizes[1] : memref<4xi64>
  affine.store %two, %sizes[2] : memref<4xi64>
  affine.store %four, %sizes[3] : memref<4xi64>
  %heads = memref.reshape %A(%sizes) : (memref<?x?x8xf32>, memref<4xi64>) -> memref<?x?x2x4xf32>
  affine.store %x, %A[1, 2, 7] : memref<?x?x8xf32>
  %other = affine.load %heads[1, 2, 0, 3] : memref<?x?x2x4xf32>
  return %x, %other : f32, f32
}
