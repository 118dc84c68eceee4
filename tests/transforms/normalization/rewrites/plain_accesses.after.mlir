func.func @run(%x: memref<12xi32>, %A: memref<6x6xi32>, %n: index, %flag: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %buf = memref.alloc() : memref<2x2x4x4xi32>
  scf.for %i = %c0 to %c6 step %c1 {
    scf.for %j = %c0 to %c6 step %c1 {
      %v = memref.load %A[%j, %i] : memref<6x6xi32>
      %i_tile = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%i)
      %j_tile = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%j)
      %i_in_tile = affine.apply affine_map<(d0) -> (d0 mod 4)>(%i)
      %j_in_tile = affine.apply affine_map<(d0) -> (d0 mod 4)>(%j)
      // Fill, then square.
      memref.store %v, %buf[%i_tile, %j_tile, %i_in_tile, %j_in_tile] : memref<2x2x4x4xi32>
      %w = memref.load %buf[%i_tile, %j_tile, %i_in_tile, %j_in_tile] : memref<2x2x4x4xi32>
      %square = arith.muli %w, %w : i32
      memref.store %square, %buf[%i_tile, %j_tile, %i_in_tile, %j_in_tile] : memref<2x2x4x4xi32>
    }
  }
  scf.for %i = %c0 to %c6 step %c1 {
    %i_tile = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%i)
    %i_in_tile = affine.apply affine_map<(d0) -> (d0 mod 4)>(%i)
    %v = memref.load %buf[%i_tile, %c1, %i_in_tile, %c1] : memref<2x2x4x4xi32>
    memref.store %v, %x[%i] : memref<12xi32>
  }
  return
}
