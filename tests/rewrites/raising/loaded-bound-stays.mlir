func.func @kernel(%ends: memref<8xindex>, %a: memref<16xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %end = memref.load %ends[%i] : memref<8xindex>
    %stop = arith.minsi %end, %c8 : index
    scf.for %j = %c0 to %stop step %c1 {
      memref.store %x, %a[%j] : memref<16xi32>
    }
  }
  return
}
// ===== steps: 5 raise
// Raise the nest of %i to affine ops, except the scf.for at line 8 (its upper bound `%stop` depends on `%end`, which is loaded from memory) and 1 more op
func.func @kernel(%ends: memref<8xindex>, %a: memref<16xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  affine.for %i = 0 to 8 {
    %end = affine.load %ends[%i] : memref<8xindex>
    %stop = arith.minsi %end, %c8 : index
    scf.for %j = %c0 to %stop step %c1 {
      memref.store %x, %a[%j] : memref<16xi32>
    }
  }
  return
}
