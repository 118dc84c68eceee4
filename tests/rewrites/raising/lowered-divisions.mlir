func.func @kernel(%a: memref<16xi32>, %n: index) {
  %c-1 = arith.constant -1 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %d = arith.subi %i, %n : index
    %r = arith.remsi %d, %c4 : index
    %r_negative = arith.cmpi slt, %r, %c0 : index
    %r_lifted = arith.addi %r, %c4 : index
    %mod = arith.select %r_negative, %r_lifted, %r : index
    %negative = arith.cmpi slt, %d, %c0 : index
    %flipped = arith.subi %c-1, %d : index
    %dividend = arith.select %negative, %flipped, %d : index
    %q = arith.divsi %dividend, %c3 : index
    %q_flipped = arith.subi %c-1, %q : index
    %floor = arith.select %negative, %q_flipped, %q : index
    %small = arith.cmpi sle, %d, %c0 : index
    %negated = arith.subi %c0, %d : index
    %less = arith.subi %d, %c1 : index
    %other = arith.select %small, %negated, %less : index
    %p = arith.divsi %other, %c4 : index
    %p_negated = arith.subi %c0, %p : index
    %p_more = arith.addi %p, %c1 : index
    %ceil = arith.select %small, %p_negated, %p_more : index
    %from = arith.addi %floor, %c4 : index
    %to = arith.addi %ceil, %c8 : index
    %v = memref.load %a[%from] : memref<16xi32>
    %w = memref.load %a[%mod] : memref<16xi32>
    %sum = arith.addi %v, %w : i32
    memref.store %sum, %a[%to] : memref<16xi32>
  }
  return
}
// ===== steps: 8 raise
// Raise the nest of %i to affine ops
func.func @kernel(%a: memref<16xi32>, %n: index) {
  affine.for %i = 0 to 8 {
    %v = affine.load %a[(%i - symbol(%n)) floordiv 3 + 4] : memref<16xi32>
    %w = affine.load %a[(%i - symbol(%n)) mod 4] : memref<16xi32>
    %sum = arith.addi %v, %w : i32
    affine.store %sum, %a[(%i - symbol(%n)) ceildiv 4 + 8] : memref<16xi32>
  }
  return
}
