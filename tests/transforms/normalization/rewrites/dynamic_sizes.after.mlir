// The new shape still shows both of these sizes.
func.func private @sizes(%m: memref<?x?x4xi32>, %s: memref<?xi32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c1 : memref<?x?x4xi32>
  %length_stored = memref.dim %s, %c0 : memref<?xi32>
  %length = affine.apply affine_map<(d0) -> (d0 - 3)>(%length_stored)
  %both = arith.muli %rows, %length : index
  return %both : index
}

func.func @run(%x: memref<12xi32>, %A: memref<6x6xi32>, %n: index, %flag: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %more = arith.addi %n, %c1 : index
  %m_size0 = affine.apply affine_map<(d0) -> (d0 ceildiv 4)>(%n)
  %m = memref.alloc(%m_size0, %more) : memref<?x?x4xi32>
  %wide_size0 = affine.max affine_map<(d0) -> (d0 * 2 - 1, 0)>(%n)
  %wide = memref.alloc(%wide_size0) : memref<?xi32>
  %s_size0 = affine.apply affine_map<(d0) -> (d0 + 3)>(%n)
  %s = memref.alloc(%s_size0) : memref<?xi32>
  affine.for %i = 0 to %n {
    %v = affine.load %x[%i] : memref<12xi32>
    affine.store %v, %m[%i floordiv 4, 1, %i mod 4] : memref<?x?x4xi32>
    affine.store %v, %wide[symbol(%n) * 2 - %i * 2 - 2] : memref<?xi32>
  }
  affine.for %i = 0 to %n {
    %v = affine.load %m[%i floordiv 4, 1, %i mod 4] : memref<?x?x4xi32>
    %w = affine.load %wide[%i * 2] : memref<?xi32>
    affine.store %v, %A[0, %i] : memref<6x6xi32>
    affine.store %w, %A[1, %i] : memref<6x6xi32>
  }
  %both = func.call @sizes(%m, %s) : (memref<?x?x4xi32>, memref<?xi32>) -> index
  %number = arith.index_cast %both : index to i32
  affine.store %number, %x[0] : memref<12xi32>
  return
}
