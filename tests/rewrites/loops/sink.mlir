// The inner loop is empty for %j = 0, so the division gets an iteration of its own.
func.func @kernel(%a: memref<8x8xf32>) {
  affine.for %j = 0 to 7 {
    affine.for %k = 0 to affine_map<(d0) -> (d0)>(%j) {
      %left = affine.load %a[7, %k] : memref<8x8xf32>
      %above = affine.load %a[%k, %j] : memref<8x8xf32>
      %old = affine.load %a[7, %j] : memref<8x8xf32>
      %product = arith.mulf %left, %above : f32
      %new = arith.subf %old, %product : f32
      affine.store %new, %a[7, %j] : memref<8x8xf32>
    }
    %sum = affine.load %a[7, %j] : memref<8x8xf32>
    %pivot = affine.load %a[%j, %j] : memref<8x8xf32>
    %quotient = arith.divf %sum, %pivot : f32
    affine.store %quotient, %a[7, %j] : memref<8x8xf32>
  }
  return
}
// ===== steps: 3 sink
// Sink the body of %j into its inner loop
// The inner loop is empty for %j = 0, so the division gets an iteration of its own.
func.func @kernel(%a: memref<8x8xf32>) {
  affine.for %j = 0 to 7 {
    affine.for %k = 0 to affine_map<(d0) -> (d0 + 1)>(%j) {
      affine.if affine_set<(d0, d1) : (d0 - d1 - 1 >= 0)>(%j, %k) {
        %left = affine.load %a[7, %k] : memref<8x8xf32>
        %above = affine.load %a[%k, %j] : memref<8x8xf32>
        %old = affine.load %a[7, %j] : memref<8x8xf32>
        %product = arith.mulf %left, %above : f32
        %new = arith.subf %old, %product : f32
        affine.store %new, %a[7, %j] : memref<8x8xf32>
      }
      affine.if affine_set<(d0, d1) : (d0 - d1 == 0)>(%k, %j) {
        %sum = affine.load %a[7, %j] : memref<8x8xf32>
        %pivot = affine.load %a[%j, %j] : memref<8x8xf32>
        %quotient = arith.divf %sum, %pivot : f32
        affine.store %quotient, %a[7, %j] : memref<8x8xf32>
      }
    }
  }
  return
}
// ===== steps: 3 sink, 3 interchange, 4 peel
// Sink the body of %j into its inner loop
// Interchange %j and %k
// Peel %j
// The inner loop is empty for %j = 0, so the division gets an iteration of its own.
func.func @kernel(%a: memref<8x8xf32>) {
  affine.for %k = 0 to 7 {
    %sum = affine.load %a[7, %k] : memref<8x8xf32>
    %pivot = affine.load %a[%k, %k] : memref<8x8xf32>
    %quotient = arith.divf %sum, %pivot : f32
    affine.store %quotient, %a[7, %k] : memref<8x8xf32>
    affine.for %j = affine_map<(d0) -> (d0 + 1)>(%k) to 7 {
      %left = affine.load %a[7, %k] : memref<8x8xf32>
      %above = affine.load %a[%k, %j] : memref<8x8xf32>
      %old = affine.load %a[7, %j] : memref<8x8xf32>
      %product = arith.mulf %left, %above : f32
      %new = arith.subf %old, %product : f32
      affine.store %new, %a[7, %j] : memref<8x8xf32>
    }
  }
  return
}
// ===== steps: 4 sink
// refused: the %k loop has no loop directly inside it
