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
  return
}
// ===== steps: %absent pack=%A
// ===== steps: %fixed pack=%A
// ===== steps: %gather pack=%A
// ===== steps: %vector pack=%A
// ===== steps: %maybe pack=%A
// ===== steps: %exit pack=%A
// ===== steps: %overlap pack=%A
// ===== steps: %empty pack=%A
// ===== steps: %hole pack=%A
// ===== steps: %huge pack=%A
// ===== steps: %space pack=%G
// ===== steps: %square pack=%D
// ===== steps: %many pack=%D,%k
// ===== steps: %many/%j unroll=full, %many pack=%D
