#flip = affine_map<(a, b, c) -> (c floordiv 2, b, a, c mod 2)>
#tiles = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func @run(%x: memref<12xi32>, %A: memref<6x6xi32>, %n: index, %flag: i1) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %buf = memref.alloc(%n) : memref<7x8x?xi32, #flip>
  scf.for %axis = %c0 to %c3 step %c3 {
    %turned = arith.remui %n, %c3 : index
    %size = memref.dim %buf, %turned : memref<7x8x?xi32, #flip>
    %number = arith.index_cast %size : index to i32
    memref.store %number, %x[%axis] : memref<12xi32>
  }
  %fixed = memref.alloc() : memref<10xi32, #tiles>
  %loose = memref.cast %fixed : memref<10xi32, #tiles> to memref<?xi32, #tiles>
  %length = memref.dim %loose, %c0 : memref<?xi32, #tiles> loc("length")
  %rank = memref.rank %fixed : memref<10xi32, #tiles>
  %sum = arith.addi %length, %rank : index
  %number = arith.index_cast %sum : index to i32
  affine.store %number, %x[1] : memref<12xi32>
  return
}
