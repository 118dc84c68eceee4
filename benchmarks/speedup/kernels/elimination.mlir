// Gaussian elimination without pivoting.
func.func @elimination(%A: memref<600x600xf64>) {
  affine.for %k = 0 to 600 {
    affine.for %i = affine_map<(d0) -> (d0 + 1)>(%k) to 600 {
      %pivot = affine.load %A[%k, %k] : memref<600x600xf64>
      %lead = affine.load %A[%i, %k] : memref<600x600xf64>
      %factor = arith.divf %lead, %pivot : f64
      affine.store %factor, %A[%i, %k] : memref<600x600xf64>
      affine.for %j = affine_map<(d0) -> (d0 + 1)>(%k) to 600 {
        %f = affine.load %A[%i, %k] : memref<600x600xf64>
        %row = affine.load %A[%k, %j] : memref<600x600xf64>
        %old = affine.load %A[%i, %j] : memref<600x600xf64>
        %p = arith.mulf %f, %row : f64
        %new = arith.subf %old, %p : f64
        affine.store %new, %A[%i, %j] : memref<600x600xf64>
      }
    }
  }
  return
}
