func.func @run(%x: memref<12xi32>, %A: memref<6x6xi32>, %n: index, %flag: i1) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %buf_size0 = affine.apply affine_map<(d0) -> (d0 ceildiv 2)>(%n)
  %buf = memref.alloc(%buf_size0) : memref<?x8x7x2xi32>
  scf.for %axis = %c0 to %c3 step %c3 {
    %turned = arith.remui %n, %c3 : index
    %c7 = arith.constant 7 : index
    %c8 = arith.constant 8 : index
    %c1 = arith.constant 1 : index
    %is_axis1 = arith.cmpi eq, %turned, %c1 : index
    %size_so_far = arith.select %is_axis1, %c8, %c7 : index
    %c2 = arith.constant 2 : index
    %is_axis2 = arith.cmpi eq, %turned, %c2 : index
    %size = arith.select %is_axis2, %n, %size_so_far : index
    %number = arith.index_cast %size : index to i32
    memref.store %number, %x[%axis] : memref<12xi32>
  }
  %fixed = memref.alloc() : memref<3x4xi32>
  %loose = memref.cast %fixed : memref<3x4xi32> to memref<?x4xi32>
  %length = arith.constant 10 : index loc("length")
  %rank = arith.constant 1 : index
  %sum = arith.addi %length, %rank : index
  %number = arith.index_cast %sum : index to i32
  affine.store %number, %x[1] : memref<12xi32>
  return
}
