// set: assume-distinct-arguments = false
func.func @f(%A: memref<8x8xf32>, %B: memref<8x8xf32>, %D: memref<?xf32>, %G: memref<8xf32, 3>, %I: memref<8xindex>, %flag: i1, %n: index) {
  affine.for %absent = 0 to 8 {
    %v = affine.load %B[%absent, 0] : memref<8x8xf32>
  }
  affine.for %fixed = 0 to 8 {
    %v = affine.load %A[0, 0] : memref<8x8xf32>
  }
  affine.for %gather = 0 to 8 {
    %k = affine.load %I[%gather] : memref<8xindex>
    %v = memref.load %A[%k, %gather] : memref<8x8xf32>
  }
  affine.for %vector = 0 to 8 {
    %v = affine.vector_load %A[%vector, 0] : memref<8x8xf32>, vector<4xf32>
  }
  affine.for %space = 0 to 8 {
    %v = affine.load %G[%space] : memref<8xf32, 3>
  }
  affine.for %maybe = 0 to 9 {
    scf.if %flag {
      %v = affine.load %A[%maybe, 0] : memref<8x8xf32>
    }
  }
  affine.for %exit = 0 to 9 {
    cf.assert %flag, "stop"
    %v = affine.load %A[%exit, 0] : memref<8x8xf32>
  }
  affine.for %overlap = 0 to 8 {
    %v = affine.load %A[%overlap, 0] : memref<8x8xf32>
    affine.store %v, %B[0, %overlap] : memref<8x8xf32>
  }
  affine.for %empty = 0 to 0 {
    %v = affine.load %A[%empty, 0] : memref<8x8xf32>
  }
  affine.for %hole = 0 to 8 {
    affine.if affine_set<(d0) : (d0 - 3 == 0)>(%hole) {
    } else {
      %v = affine.load %A[%hole, 0] : memref<8x8xf32>
    }
  }
  affine.for %huge = 0 to 1000000000 {
    %v = affine.load %A[%huge mod 8, 0] : memref<8x8xf32>
  }
  affine.for %square = 0 to %n {
    affine.for %j = 0 to %n {
      %v = affine.load %D[%square + %j] : memref<?xf32>
    }
  }
  affine.for %many = 0 to 8 {
    affine.for %j = 0 to 9 {
      %v = affine.load %D[%many * 9 + %j] : memref<?xf32>
    }
  }
  affine.for %twice = 0 to 4 {
    affine.for %j = 0 to 4 {
      affine.store %n, %I[%twice + %j] : memref<8xindex>
    }
  }
  affine.for %seen = 0 to 8 {
    %v = affine.load %A[0, %seen] : memref<8x8xf32>
    affine.store %v, %A[%seen, 7] : memref<8x8xf32>
  }
  affine.for %some = 0 to 8 {
    %v = affine.load %A[%some, 0] : memref<8x8xf32>
    affine.if affine_set<(d0) : (d0 - 3 >= 0)>(%some) {
      affine.store %v, %A[%some, 0] : memref<8x8xf32>
    }
  }
  return
}
// ===== steps: %absent pack=%A
// refused: the affine.for at line 3 does not access a %A that is defined above it
// ===== steps: %fixed pack=%A
// refused: no access to %A in the affine.for at line 6 moves with any loop; hoist or carry it instead
// ===== steps: %gather pack=%A
// refused: the subscripts of the memref.load at line 11 are not affine in the loops
// ===== steps: %vector pack=%A
// refused: the affine.vector_load at line 14 moves a vector; pack the buffer before vectorizing
// ===== steps: %maybe pack=%A
// refused: it is not known when the affine.load at line 21 runs, and so which cells are safe to copy
// ===== steps: %exit pack=%A
// refused: the copy would read cells before the cf.assert at line 25, which may not return
// ===== steps: %overlap pack=%A
// refused: the affine.store at line 30 may write a cell of %A that is used afterwards, since their buffers may alias
// ===== steps: %empty pack=%A
// refused: the affine.load at line 33 never runs
// ===== steps: %hole pack=%A
// refused: no affine loops with tight bounds visit exactly the cells that the affine.load at line 38 touches
// ===== steps: %huge pack=%A
// refused: the packed buffer for the affine.load at line 42 is past the limit of 256 MB; pack it in a loop further in
// ===== steps: %space pack=%G
// refused: the affine.load at line 17 does not move numbers in the host's default memory space
// ===== steps: %square pack=%D
// refused: the packed buffer for the affine.load at line 46 could be far larger than the one that it copies; pack it in a loop further in
// ===== steps: %many pack=%D,%k
// refused: no access to %D in the affine.for at line 49 moves with %k
// ===== steps: %many/%j unroll=full, %many pack=%D
// Unroll %j fully
// refused: the affine.for at line 49 accesses %D in more than 8 ways; pack it before unrolling
// ===== steps: %twice pack=%I
// refused: the affine.store at line 56 may write one cell for several values of the loops that move it
// ===== steps: %seen pack=%A
// refused: the affine.load at line 60 may touch a cell of %A whose value is in the copy
// ===== steps: %some pack=%A
// refused: no one store writes all the cells that the affine.load at line 64 and its like touch
