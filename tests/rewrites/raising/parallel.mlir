func.func @kernel(%a: memref<8x8xi32>, %b: memref<8xf32>, %n: index) -> (i32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1 : i32
  %r:2 = scf.parallel (%i, %j) = (%c0, %c0) to (%n, %c8) step (%c1, %c2) init (%one, %zero) -> (i32, f32) {
    %v = memref.load %a[%i, %j] : memref<8x8xi32>
    %w = memref.load %b[%j] : memref<8xf32>
    scf.parallel (%k) = (%c0) to (%c1) step (%c1) {
      %odd = arith.addi %j, %c1 : index
      memref.store %v, %a[%i, %odd] : memref<8x8xi32>
      scf.reduce
    }
    scf.reduce(%v, %w : i32, f32) {
    ^bb0(%left: i32, %right: i32):
      %product = arith.muli %right, %left : i32  // It may wrap.
      scf.reduce.return %product : i32
    }, {
    ^bb0(%left: f32, %right: f32):
      %sum = arith.addf %left, %right : f32
      scf.reduce.return %sum : f32
    }
  }
  return %r#0, %r#1 : i32, f32
}
// ===== steps: 8 raise
// Raise the nest of %i to affine ops
func.func @kernel(%a: memref<8x8xi32>, %b: memref<8xf32>, %n: index) -> (i32, f32) {
  %r:2 = affine.parallel (%i, %j) = (0, 0) to (symbol(%n), 8) step (1, 2) reduce ("muli", "addf") -> (i32, f32) {
    %v = affine.load %a[%i, %j] : memref<8x8xi32>
    %w = affine.load %b[%j] : memref<8xf32>
    affine.parallel (%k) = (0) to (1) {
      affine.store %v, %a[%i, %j + 1] : memref<8x8xi32>
    }
    // It may wrap.
    affine.yield %v, %w : i32, f32
  }
  return %r#0, %r#1 : i32, f32
}
