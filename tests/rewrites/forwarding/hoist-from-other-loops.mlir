// A loop that is no `affine.for` keeps its text, and a load takes its comments along.
func.func @kernel(%a: memref<8xi32>, %b: memref<8x8xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  // The sum.
  %r = scf.for %i = %c0 to %c8 step %c1 iter_args(%s = %x) -> (i32) {
    scf.execute_region {
      %v = memref.load %a[%i] : memref<8xi32> // one cell
      memref.store %v, %b[%c0, %i] : memref<8x8xi32>
      scf.yield
    }
    // The scale.
    %v = memref.load %a[%c1] : memref<8xi32> // fixed
    %t = arith.addi %s, %v : i32
    scf.yield %t : i32
  }
  affine.parallel (%i, %j) = (1, 0) to (8, 8) {
    %w = affine.load %b[0, 3] : memref<8x8xi32>
    affine.store %w, %b[%i, %j] : memref<8x8xi32>
  }
  return %r : i32
}
// ===== steps: 14 hoist
// Hoist the load of %a[%c1] out of the %i loop (assumes %a and %b do not alias)
// A loop that is no `affine.for` keeps its text, and a load takes its comments along.
func.func @kernel(%a: memref<8xi32>, %b: memref<8x8xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  // The scale.
  %v_1 = memref.load %a[%c1] : memref<8xi32> // fixed
  // The sum.
  %r = scf.for %i = %c0 to %c8 step %c1 iter_args(%s = %x) -> (i32) {
    scf.execute_region {
      %v = memref.load %a[%i] : memref<8xi32> // one cell
      memref.store %v, %b[%c0, %i] : memref<8x8xi32>
      scf.yield
    }
    %t = arith.addi %s, %v_1 : i32
    scf.yield %t : i32
  }
  affine.parallel (%i, %j) = (1, 0) to (8, 8) {
    %w = affine.load %b[0, 3] : memref<8x8xi32>
    affine.store %w, %b[%i, %j] : memref<8x8xi32>
  }
  return %r : i32
}
// ===== steps: 19 hoist
// Hoist the load of %b[0, 3] out of the %i loop
// A loop that is no `affine.for` keeps its text, and a load takes its comments along.
func.func @kernel(%a: memref<8xi32>, %b: memref<8x8xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  // The sum.
  %r = scf.for %i = %c0 to %c8 step %c1 iter_args(%s = %x) -> (i32) {
    scf.execute_region {
      %v = memref.load %a[%i] : memref<8xi32> // one cell
      memref.store %v, %b[%c0, %i] : memref<8x8xi32>
      scf.yield
    }
    // The scale.
    %v = memref.load %a[%c1] : memref<8xi32> // fixed
    %t = arith.addi %s, %v : i32
    scf.yield %t : i32
  }
  %w = affine.load %b[0, 3] : memref<8x8xi32>
  affine.parallel (%i, %j) = (1, 0) to (8, 8) {
    affine.store %w, %b[%i, %j] : memref<8x8xi32>
  }
  return %r : i32
}
