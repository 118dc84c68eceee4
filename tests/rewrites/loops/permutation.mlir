// A load between two loops goes to where its subscripts are known.
func.func @kernel(%a: memref<8x8xi32>, %b: memref<8x8xi32>, %c: memref<8x8xi32>) {
  affine.for %i = 0 to 8 {
    affine.for %k = 0 to 8 step 2 {
      %x = affine.load %a[%i, %k] : memref<8x8xi32>
      affine.for %j = 1 to 8 {
        %y = affine.load %b[%k, %j] : memref<8x8xi32>
        %z = affine.load %c[%i, %j] : memref<8x8xi32>
        %p = arith.muli %x, %y : i32
        %s = arith.addi %z, %p : i32
        affine.store %s, %c[%i, %j] : memref<8x8xi32>
      }
    }
  }
  return
}
// ===== steps: 3 interchange=2,0,1
// Interchange the loops to (%j, %i, %k) (assumes distinct arguments)
// A load between two loops goes to where its subscripts are known.
func.func @kernel(%a: memref<8x8xi32>, %b: memref<8x8xi32>, %c: memref<8x8xi32>) {
  affine.for %j = 1 to 8 {
    affine.for %i = 0 to 8 {
      affine.for %k = 0 to 8 step 2 {
        %x = affine.load %a[%i, %k] : memref<8x8xi32>
        %y = affine.load %b[%k, %j] : memref<8x8xi32>
        %z = affine.load %c[%i, %j] : memref<8x8xi32>
        %p = arith.muli %x, %y : i32
        %s = arith.addi %z, %p : i32
        affine.store %s, %c[%i, %j] : memref<8x8xi32>
      }
    }
  }
  return
}
// ===== steps: 3 interchange=1,0,2
// Interchange the loops to (%k, %i, %j) (assumes distinct arguments)
// A load between two loops goes to where its subscripts are known.
func.func @kernel(%a: memref<8x8xi32>, %b: memref<8x8xi32>, %c: memref<8x8xi32>) {
  affine.for %k = 0 to 8 step 2 {
    affine.for %i = 0 to 8 {
      %x = affine.load %a[%i, %k] : memref<8x8xi32>
      affine.for %j = 1 to 8 {
        %y = affine.load %b[%k, %j] : memref<8x8xi32>
        %z = affine.load %c[%i, %j] : memref<8x8xi32>
        %p = arith.muli %x, %y : i32
        %s = arith.addi %z, %p : i32
        affine.store %s, %c[%i, %j] : memref<8x8xi32>
      }
    }
  }
  return
}
// ===== steps: 3 tile=4,1,3
// Tile %i, %k and %j by 4 × 1 × 3 (assumes distinct arguments)
// A load between two loops goes to where its subscripts are known.
func.func @kernel(%a: memref<8x8xi32>, %b: memref<8x8xi32>, %c: memref<8x8xi32>) {
  affine.for %i_tile = 0 to 8 step 4 {
    affine.for %k = 0 to 8 step 2 {
      affine.for %j_tile = 1 to 8 step 3 {
        affine.for %i = affine_map<(d0) -> (d0)>(%i_tile) to affine_map<(d0) -> (d0 + 4)>(%i_tile) {
          %x = affine.load %a[%i, %k] : memref<8x8xi32>
          affine.for %j = affine_map<(d0) -> (d0)>(%j_tile) to min affine_map<(d0) -> (8, d0 + 3)>(%j_tile) {
            %y = affine.load %b[%k, %j] : memref<8x8xi32>
            %z = affine.load %c[%i, %j] : memref<8x8xi32>
            %p = arith.muli %x, %y : i32
            %s = arith.addi %z, %p : i32
            affine.store %s, %c[%i, %j] : memref<8x8xi32>
          }
        }
      }
    }
  }
  return
}
// ===== steps: 3 interchange=0,1,2
// refused: the loops are in that order already
// ===== steps: 3 interchange=3,2,1,0
// refused: the %j loop has no loop inside it
// ===== steps: 3 tile=8,8,8
// nothing to do: the step leaves this loop as it is
// A load between two loops goes to where its subscripts are known.
func.func @kernel(%a: memref<8x8xi32>, %b: memref<8x8xi32>, %c: memref<8x8xi32>) {
  affine.for %i = 0 to 8 {
    affine.for %k = 0 to 8 step 2 {
      %x = affine.load %a[%i, %k] : memref<8x8xi32>
      affine.for %j = 1 to 8 {
        %y = affine.load %b[%k, %j] : memref<8x8xi32>
        %z = affine.load %c[%i, %j] : memref<8x8xi32>
        %p = arith.muli %x, %y : i32
        %s = arith.addi %z, %p : i32
        affine.store %s, %c[%i, %j] : memref<8x8xi32>
      }
    }
  }
  return
}
// ===== steps: 3 tile=2,2,2,2
// refused: there are 4 sizes, but the %j loop has no affine loop inside it
// ===== steps: 3 distribute
// refused: the body of the %j loop has only one statement with an effect
// ===== steps: 6 skew=1
// refused: the %j loop has no loop inside it
// ===== steps: 6 unroll-jam=2
// refused: the %j loop has no affine loop directly inside it to jam
