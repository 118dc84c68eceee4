func.func @kernel(%A: memref<4x6xf32>, %C: memref<4x4xf32>, %n: index) -> f32 {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 4 {
    // The sum of a row.
    %sum = affine.for %plain = 0 to %n iter_args(%s = %zero) -> f32 {
      %x = affine.load %A[%i, %plain] : memref<4x6xf32>
      %t = arith.addf %s, %x : f32
      affine.yield %t : f32
    } {hot}
    affine.store %sum, %C[%i, 0] {tag} : memref<4x4xf32> // It ends up here.
    %dot = affine.for %activated = 0 to 6 iter_args(%s = %zero) -> f32 {
      %x = affine.load %A[%i, %activated] : memref<4x6xf32>
      %t = math.fma %x, %x, %s : f32
      affine.yield %t : f32
    }
    %bias = affine.load %A[%i, 0] : memref<4x6xf32>
    %biased = arith.addf %dot, %bias : f32
    %relu = arith.maximumf %biased, %zero : f32
    %row = affine.apply affine_map<(d0) -> (3 - d0)>(%i)
    memref.store %relu, %C[%row, %i] : memref<4x4xf32>
  }
  %first = affine.load %C[0, 2] : memref<4x4xf32>
  %r:3 = affine.for %several = 0 to 6 iter_args(%a = %first, %b = %zero, %c = %zero) -> (f32, f32, f32) {
    %x = affine.load %A[0, %several] : memref<4x6xf32>
    %t = arith.addf %c, %x : f32
    affine.yield %b, %t, %a : f32, f32, f32
  }
  affine.store %r#0, %C[0, 2] : memref<4x4xf32>
  affine.store %r#2, %C[1, 3] : memref<4x4xf32>
  %out = arith.subf %r#1, %r#2 : f32
  return %out : f32
}
// ===== steps: %plain spill, %several spill
// Spill %s from iter_args to %C (assumes %C and %A do not alias)
// Spill 2 values from iter_args to %C (assumes %C and %A do not alias)
func.func @kernel(%A: memref<4x6xf32>, %C: memref<4x4xf32>, %n: index) -> f32 {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 4 {
    affine.store %zero, %C[%i, 0] : memref<4x4xf32>
    // The sum of a row.
    affine.for %plain = 0 to %n {
      %s = affine.load %C[%i, 0] : memref<4x4xf32>
      %x = affine.load %A[%i, %plain] : memref<4x6xf32>
      %t = arith.addf %s, %x : f32
      affine.store %t, %C[%i, 0] {tag} : memref<4x4xf32>
    } {hot}
    // It ends up here.
    %dot = affine.for %activated = 0 to 6 iter_args(%s = %zero) -> f32 {
      %x = affine.load %A[%i, %activated] : memref<4x6xf32>
      %t = math.fma %x, %x, %s : f32
      affine.yield %t : f32
    }
    %bias = affine.load %A[%i, 0] : memref<4x6xf32>
    %biased = arith.addf %dot, %bias : f32
    %relu = arith.maximumf %biased, %zero : f32
    %row = affine.apply affine_map<(d0) -> (3 - d0)>(%i)
    memref.store %relu, %C[%row, %i] : memref<4x4xf32>
  }
  affine.store %zero, %C[1, 3] : memref<4x4xf32>
  %r_2 = affine.for %several = 0 to 6 iter_args(%b = %zero) -> (f32) {
    %a = affine.load %C[0, 2] : memref<4x4xf32>
    %c = affine.load %C[1, 3] : memref<4x4xf32>
    %x = affine.load %A[0, %several] : memref<4x6xf32>
    %t = arith.addf %c, %x : f32
    affine.store %b, %C[0, 2] : memref<4x4xf32>
    affine.store %a, %C[1, 3] : memref<4x4xf32>
    affine.yield %t : f32
  }
  %r_3 = affine.load %C[1, 3] : memref<4x4xf32>
  affine.store %r_3, %C[1, 3] : memref<4x4xf32>
  %out = arith.subf %r_2, %r_3 : f32
  return %out : f32
}
// ===== line 11: Spill
// refactor.rewrite: Spill %s from iter_args to %C (assumes %C and %A do not alias)
func.func @kernel(%A: memref<4x6xf32>, %C: memref<4x4xf32>, %n: index) -> f32 {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 4 {
    // The sum of a row.
    %sum = affine.for %plain = 0 to %n iter_args(%s = %zero) -> f32 {
      %x = affine.load %A[%i, %plain] : memref<4x6xf32>
      %t = arith.addf %s, %x : f32
      affine.yield %t : f32
    } {hot}
    affine.store %sum, %C[%i, 0] {tag} : memref<4x4xf32> // It ends up here.
    affine.store %zero, %C[3 - %i, %i] : memref<4x4xf32>
    affine.for %activated = 0 to 6 {
      %s = affine.load %C[3 - %i, %i] : memref<4x4xf32>
      %x = affine.load %A[%i, %activated] : memref<4x6xf32>
      %t = math.fma %x, %x, %s : f32
      affine.store %t, %C[3 - %i, %i] : memref<4x4xf32>
    }
    %dot = affine.load %C[3 - %i, %i] : memref<4x4xf32>
    %bias = affine.load %A[%i, 0] : memref<4x6xf32>
    %biased = arith.addf %dot, %bias : f32
    %relu = arith.maximumf %biased, %zero : f32
    %row = affine.apply affine_map<(d0) -> (3 - d0)>(%i)
    memref.store %relu, %C[%row, %i] : memref<4x4xf32>
  }
  %first = affine.load %C[0, 2] : memref<4x4xf32>
  %r:3 = affine.for %several = 0 to 6 iter_args(%a = %first, %b = %zero, %c = %zero) -> (f32, f32, f32) {
    %x = affine.load %A[0, %several] : memref<4x6xf32>
    %t = arith.addf %c, %x : f32
    affine.yield %b, %t, %a : f32, f32, f32
  }
  affine.store %r#0, %C[0, 2] : memref<4x4xf32>
  affine.store %r#2, %C[1, 3] : memref<4x4xf32>
  %out = arith.subf %r#1, %r#2 : f32
  return %out : f32
}
