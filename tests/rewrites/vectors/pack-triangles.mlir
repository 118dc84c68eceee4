func.func @kernel(%A: memref<8x8xf32>, %C: memref<8x8xf32>) {
  affine.for %row = 0 to 8 {
    affine.for %k = 0 to 6 {
      affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%row) {
        %a = affine.load %A[%row, %k] : memref<8x8xf32>
        %b = affine.load %A[%j, %k] : memref<8x8xf32>
        %c = affine.load %C[%row, %j] : memref<8x8xf32>
        %s = math.fma %a, %b, %c : f32
        affine.store %s, %C[%row, %j] : memref<8x8xf32>
      }
    }
  }
  affine.for %pivot = 0 to 8 {
    affine.for %i = affine_map<(d0) -> (d0 + 1)>(%pivot) to 8 {
      affine.for %j = affine_map<(d0) -> (d0 + 1)>(%pivot) to affine_map<(d0) -> (d0 + 1)>(%i) {
        %a = affine.load %A[%i, %pivot] : memref<8x8xf32>
        %b = affine.load %A[%j, %pivot] : memref<8x8xf32>
        %c = affine.load %A[%i, %j] : memref<8x8xf32>
        %d = arith.subf %a, %b : f32
        %s = arith.addf %c, %d : f32
        affine.store %s, %A[%i, %j] : memref<8x8xf32>
      }
    }
  }
  return
}
// ===== steps: %row pack=%A, %pivot/%i pack=%A
// ===== steps: %pivot pack=%A
