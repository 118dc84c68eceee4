// This is how MLIR itself lowers `math.rsqrt`.
func.func @f(%A: memref<16xf32>) {
  %one = arith.constant 1.0 : f16
  affine.for %i = 0 to 16 {
  %x = affine.load %A[%i] : memref<16xf32>
  %h = arith.truncf %x : f32 to f16
  %r = math.rsqrt %h : f16
  %e = arith.extf %r : f16 to f32
  affine.store %e, %A[%i] : memref<16xf32>
  }
  return
}
// -----
func.func @f(%A: memref<16xf32>) {
  %one = arith.constant 1.0 : f16
  affine.for %i = 0 to 16 {
  %x = affine.load %A[%i] : memref<16xf32>
  %h = arith.truncf %x : f32 to f16
  %s = math.sqrt %h : f16
  %r = arith.divf %one, %s : f16
  %e = arith.extf %r : f16 to f32
  affine.store %e, %A[%i] : memref<16xf32>
  }
  return
}
// =====
// `math.expm1` is lowered to a difference that cancels.
func.func @f(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %small = arith.constant 1.0e-4 : f32
  %y = arith.mulf %x, %small : f32
  %e = math.expm1 %y : f32
  %r = arith.divf %e, %small : f32
  return %r : f32
}
// -----
// replace: %e = math.expm1 %y => %whole = math.exp %y : f32 %e = arith.subf %whole, %one
// =====
// A library call is folded with another last digit, beside one that stays.
func.func @f(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %e = math.exp %one : f32
  %y = math.exp %x : f32
  %r = arith.subf %y, %e : f32
  return %r : f32
}
// -----
// replace: %e = math.exp %one => %e = arith.constant 2.71828198
// =====
// A comparison may go either way where a library decides the last digit.
func.func @f(%x: bf16) -> i1 {
  %c3 = arith.constant 3 : i32
  %cube = math.fpowi %x, %c3 : bf16, i32
  %square = arith.mulf %x, %x : bf16
  %product = arith.mulf %square, %x : bf16
  %r = arith.cmpf oeq, %cube, %product : bf16
  return %r : i1
}
// -----
// replace: oeq, %cube => oeq, %product
// =====
// With `fastmath` a sum may be regrouped.
func.func @f(%A: memref<32xf32>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %r = affine.for %i = 0 to 32 iter_args(%sum = %zero) -> f32 {
    %x = affine.load %A[%i] : memref<32xf32>
    %new = arith.addf %sum, %x fastmath<reassoc> : f32
    affine.yield %new : f32
  }
  return %r : f32
}
// -----
// replace: %A[%i] => %A[31 - %i]
// =====
// With `contract` a product and a sum may be fused.
func.func @f(%x: f64, %y: f64) -> f64 {
  %product = arith.mulf %x, %y fastmath<contract> : f64
  %minus = arith.negf %product : f64
  %r = arith.addf %product, %minus fastmath<contract> : f64
  return %r : f64
}
// -----
// replace: arith.addf %product, %minus => math.fma %x, %y, %minus
// =====
// `maxnumf` may give either zero.
func.func @f(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %r = arith.maxnumf %x, %zero : f32
  return %r : f32
}
// -----
// replace: %r = arith.maxnumf %x, %zero => %keeps = arith.cmpf oge, %x, %zero : f32 %r = arith.select %keeps, %x, %zero
