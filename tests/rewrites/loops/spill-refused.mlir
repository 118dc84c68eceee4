func.func @f(%C: memref<4xf32>, %H: memref<4xf16>, %I: memref<4xindex>, %x: f32, %flag: i1) -> f32 {
  affine.for %none = 0 to 4 {
    affine.store %x, %C[%none] : memref<4xf32>
  }
  %a = affine.for %read = 0 to 4 iter_args(%s = %x) -> f32 {
    %v = affine.load %C[%read] : memref<4xf32>
    affine.yield %v : f32
  }
  affine.store %a, %C[3] : memref<4xf32>
  %b = affine.for %added = 0 to 4 iter_args(%s = %x) -> f32 {
    affine.yield %s : f32
  }
  %old = affine.load %C[0] : memref<4xf32>
  %new = arith.addf %old, %b : f32
  affine.store %new, %C[0] : memref<4xf32>
  %c = affine.for %narrowed = 0 to 4 iter_args(%s = %x) -> f32 {
    affine.yield %s : f32
  }
  %half = arith.truncf %c : f32 to f16
  affine.store %half, %H[0] : memref<4xf16>
  %d = affine.for %late = 0 to 4 iter_args(%s = %x) -> f32 {
    affine.yield %s : f32
  }
  %k = affine.load %I[0] : memref<4xindex>
  memref.store %d, %C[%k] : memref<4xf32>
  %e = affine.for %exit = 0 to 4 iter_args(%s = %x) -> f32 {
    affine.yield %s : f32
  }
  cf.assert %flag, "stop"
  affine.store %e, %C[0] : memref<4xf32>
  %f = affine.for %returned = 0 to 4 iter_args(%s = %x) -> f32 {
    affine.yield %s : f32
  }
  return %f : f32
}
// ===== steps: %none spill
// refused: the affine.for at line 2 gives no value of iter_args
// ===== steps: %read spill
// refused: the affine.load at line 6 may touch the cell while it holds the carried value
// ===== steps: %added spill
// refused: the affine.load at line 13 may touch the cell while it holds the carried value
// ===== steps: %narrowed spill
// refused: the cell of the affine.store at line 20 has another type than %s
// ===== steps: %late spill
// refused: the cell of the memref.store at line 25 has no affine subscripts that are known before the loop
// ===== steps: %exit spill
// refused: the cell would be written before the cf.assert at line 29, which may not return
// ===== steps: %returned spill
// refused: no store after the affine.for at line 31 takes what it gives
