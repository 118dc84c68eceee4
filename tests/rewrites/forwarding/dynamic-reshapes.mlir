// Two reshapes to the same sizes are one buffer, and so are a reshape and its opposite.
// A reshape to other sizes may be any cell of them.
// set: assume-distinct-arguments = true
func.func @f(%A: memref<?x?xf32>, %x: f32, %y: f32) -> (f32, f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = memref.dim %A, %c0 : memref<?x?xf32>
  %m = memref.dim %A, %c1 : memref<?x?xf32>
  %flat = memref.collapse_shape %A [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  %same = memref.collapse_shape %A [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  affine.store %x, %flat[9] : memref<?xf32>
  affine.store %y, %same[10] : memref<?xf32>
  %a = affine.load %same[9] : memref<?xf32>
  %back = memref.expand_shape %flat [[0, 1]] output_shape [%n, %m] : memref<?xf32> into memref<?x?xf32>
  affine.store %y, %A[2, 1] : memref<?x?xf32>
  %b = affine.load %back[2, 1] : memref<?x?xf32>
  %twice = arith.muli %n, %c2 : index
  %half = arith.divsi %m, %c2 : index
  %other = memref.expand_shape %flat [[0, 1]] output_shape [%twice, %half] : memref<?xf32> into memref<?x?xf32>
  %c = affine.load %other[2, 1] : memref<?x?xf32>
  return %a, %b, %c : f32, f32, f32
}
// ===== fix: forward
// Two reshapes to the same sizes are one buffer, and so are a reshape and its opposite.
// A reshape to other sizes may be any cell of them.
// set: assume-distinct-arguments = true
func.func @f(%A: memref<?x?xf32>, %x: f32, %y: f32) -> (f32, f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = memref.dim %A, %c0 : memref<?x?xf32>
  %m = memref.dim %A, %c1 : memref<?x?xf32>
  %flat = memref.collapse_shape %A [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  %same = memref.collapse_shape %A [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  affine.store %x, %flat[9] : memref<?xf32>
  affine.store %y, %same[10] : memref<?xf32>
  affine.store %y, %A[2, 1] : memref<?x?xf32>
  %twice = arith.muli %n, %c2 : index
  %half = arith.divsi %m, %c2 : index
  %other = memref.expand_shape %flat [[0, 1]] output_shape [%twice, %half] : memref<?xf32> into memref<?x?xf32>
  %c = affine.load %other[2, 1] : memref<?x?xf32>
  return %x, %y, %c : f32, f32, f32
}
