// The sum leaves its last tile early, so that those pairs of iterations are not affine.
func.func @sum(%A: memref<21xf32>, %total: memref<f32>) {
  affine.for %j = 0 to 21 {
    %x = affine.load %A[%j] : memref<21xf32>
    %old = affine.load %total[] : memref<f32>
    %new = arith.addf %old, %x : f32
    affine.store %new, %total[] : memref<f32>
  }
  return
}
// -----
func.func @sum(%A: memref<21xf32>, %total: memref<f32>) {
  affine.for %t = 0 to 21 step 8 {
    %start = affine.load %total[] : memref<f32>
    %first = affine.load %A[%t] : memref<21xf32>
    %peeled = arith.addf %start, %first : f32
    %sum = affine.for %j = affine_map<(t) -> (t + 1)>(%t) to min affine_map<(t) -> (21, t + 8)>(%t)
        iter_args(%old = %peeled) -> f32 {
      %x = affine.load %A[%j] : memref<21xf32>
      %new = arith.addf %old, %x : f32
      affine.yield %new : f32
    }
    affine.store %sum, %total[] : memref<f32>
  }
  return
}
// ^ equivalent
// -----
// replace: (21, t + 8) => (20, t + 8)
// ^ different
// -----
// replace: (21, t + 8) => (21, t + 7)
// ^ different
