#tiles = affine_map<(r, c) -> (r floordiv 4, c floordiv 4, r mod 4, c mod 4)>
func.func @run(%x: memref<12xi32>, %A: memref<6x6xi32>, %n: index, %flag: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %buf = memref.alloc() : memref<6x6xi32, #tiles>
  scf.for %i = %c0 to %c6 step %c1 {
    scf.for %j = %c0 to %c6 step %c1 {
      %v = memref.load %A[%j, %i] : memref<6x6xi32>
      // Fill, then square.
      memref.store %v, %buf[%i, %j] : memref<6x6xi32, #tiles>
      %w = memref.load %buf[%i, %j] : memref<6x6xi32, #tiles>
      %square = arith.muli %w, %w : i32
      memref.store %square, %buf[%i, %j] : memref<6x6xi32, #tiles>
    }
  }
  scf.for %i = %c0 to %c6 step %c1 {
    %v = memref.load %buf[%i, %c5] : memref<6x6xi32, #tiles>
    memref.store %v, %x[%i] : memref<12xi32>
  }
  return
}
