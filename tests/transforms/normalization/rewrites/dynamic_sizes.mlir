#tiles = affine_map<(r, c) -> (c floordiv 4, r, c mod 4)>
#spaced = affine_map<(i) -> (i * 2)>
#shifted = affine_map<(i) -> (i + 3)>

// The new shape still shows both of these sizes.
func.func private @sizes(%m: memref<?x?xi32, #tiles>, %s: memref<?xi32, #shifted>) -> index {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %m, %c0 : memref<?x?xi32, #tiles>
  %length = memref.dim %s, %c0 : memref<?xi32, #shifted>
  %both = arith.muli %rows, %length : index
  return %both : index
}

func.func @run(%x: memref<12xi32>, %A: memref<6x6xi32>, %n: index, %flag: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %more = arith.addi %n, %c1 : index
  %m = memref.alloc(%more, %n) : memref<?x?xi32, #tiles>
  %columns = memref.dim %m, %c1 : memref<?x?xi32, #tiles>
  %wide = memref.alloc(%columns) : memref<?xi32, #spaced>
  %s = memref.alloc(%columns) : memref<?xi32, #shifted>
  affine.for %i = 0 to %columns {
    %v = affine.load %x[%i] : memref<12xi32>
    affine.store %v, %m[1, %i] : memref<?x?xi32, #tiles>
    affine.store %v, %wide[symbol(%columns) - %i - 1] : memref<?xi32, #spaced>
  }
  affine.for %i = 0 to %n {
    %v = affine.load %m[1, %i] : memref<?x?xi32, #tiles>
    %w = affine.load %wide[%i] : memref<?xi32, #spaced>
    affine.store %v, %A[0, %i] : memref<6x6xi32>
    affine.store %w, %A[1, %i] : memref<6x6xi32>
  }
  %both = func.call @sizes(%m, %s) : (memref<?x?xi32, #tiles>, memref<?xi32, #shifted>) -> index
  %number = arith.index_cast %both : index to i32
  affine.store %number, %x[0] : memref<12xi32>
  return
}
