// A store through a view reaches its parent only where the condition around both holds.
func.func @f(%A: memref<?x?xf32>, %B: memref<f32>) {
  %c0 = arith.constant 0 : index
  %limit = arith.constant 1000.0 : f32
  affine.for %i = 0 to 2 {
    %b = affine.load %B[] : memref<f32>
    %W = memref.collapse_shape %A [[0, 1]] : memref<?x?xf32> into memref<?xf32>
    %x = memref.load %W[%i] : memref<?xf32>
    %c = arith.cmpf ogt, %x, %limit : f32
    scf.if %c {
      %V = memref.collapse_shape %A [[0, 1]] : memref<?x?xf32> into memref<?xf32>
      memref.store %b, %V[%i] : memref<?xf32>
    }
  }
  return
}
// -----
// replace: ogt => olt
// ^ different
// -----
// replace: ogt, %x, %limit => olt, %limit, %x
// ^ equivalent
