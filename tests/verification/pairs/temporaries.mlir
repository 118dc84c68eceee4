func.func @blur(%in: memref<65xf32>, %out: memref<64xf32>) {
  %squares = memref.alloc() : memref<65xf32>
  affine.for %i = 0 to 65 {
    %x = affine.load %in[%i] : memref<65xf32>
    %square = arith.mulf %x, %x : f32
    affine.store %square, %squares[%i] : memref<65xf32>
  }
  affine.for %i = 0 to 64 {
    %left = affine.load %squares[%i] : memref<65xf32>
    %right = affine.load %squares[%i + 1] : memref<65xf32>
    %slope = arith.subf %right, %left : f32
    affine.store %slope, %out[%i] : memref<64xf32>
  }
  memref.dealloc %squares : memref<65xf32>
  return
}
// -----
func.func @blur(%in: memref<65xf32>, %out: memref<64xf32>) {
  affine.for %i = 0 to 64 {
    %x = affine.load %in[%i] : memref<65xf32>
    %y = affine.load %in[%i + 1] : memref<65xf32>
    %left = arith.mulf %x, %x : f32
    %right = arith.mulf %y, %y : f32
    %slope = arith.subf %right, %left : f32
    affine.store %slope, %out[%i] : memref<64xf32>
  }
  return
}
// ^ equivalent: proven for all inputs, assuming that memref arguments overlap neither each other nor globals
// -----
// replace: subf %right, %left => subf %left, %right
// ^ different: %out[0] ends as 0.0307873, not -0.0307873
//   now, arith.subf at line 7 for %i = 0 takes the result of arith.mulf at line 5
//   before, %squares[1] at line 10 for %i = 0 reads the value stored at line 6 for %i = 1
// -----
func.func @blur(%in: memref<65xf32>, %out: memref<64xf32>) {
  %window = memref.alloca() : memref<2xf32>
  affine.for %i = 0 to 65 {
    %x = affine.load %in[%i] : memref<65xf32>
    %square = arith.mulf %x, %x : f32
    affine.store %square, %window[%i mod 2] : memref<2xf32>
    affine.if affine_set<(d) : (d - 1 >= 0)>(%i) {
      %left = affine.load %window[(%i - 1) mod 2] : memref<2xf32>
      %slope = arith.subf %square, %left : f32
      affine.store %slope, %out[%i - 1] : memref<64xf32>
    }
  }
  return
}
// ^ equivalent: proven for all inputs, assuming that memref arguments overlap neither each other nor globals
// -----
// replace: mod 2 => mod 1
// ^ different: %out[0] ends as 0, not -0.0307873
//   now, %window[0] at line 8 for %i = 1 reads the value stored at line 6 for %i = 1
//   before, %squares[0] at line 9 for %i = 0 reads the value stored at line 6 for %i = 0
// -----
// replace: %window[%i mod 2] => %window[0]
// ^ different: %out[0] ends as 0, not -0.0307873
//   now, %window[0] at line 8 for %i = 1 reads the value stored at line 6 for %i = 1
//   before, %squares[0] at line 9 for %i = 0 reads the value stored at line 6 for %i = 0
