// An arm yields a value that has the name of the load, which goes.
func.func @kernel(%y: memref<4xi32>, %z: memref<4xi32>, %k: i32, %flag: i1) {
  affine.for %i = 0 to 4 {
    scf.if %flag {
      %1 = arith.muli %k, %k : i32
      affine.store %1, %y[%i] : memref<4xi32>
    } else {
      affine.store %k, %y[%i] : memref<4xi32>
    }
    %1 = affine.load %y[%i] : memref<4xi32>
    affine.store %1, %z[%i] : memref<4xi32>
  }
  return
}
// ===== line 10: Yield the stored value
// quickfix, preferred: Yield the stored value from the scf.if and remove this load
// An arm yields a value that has the name of the load, which goes.
func.func @kernel(%y: memref<4xi32>, %z: memref<4xi32>, %k: i32, %flag: i1) {
  affine.for %i = 0 to 4 {
    %v1 = scf.if %flag -> (i32) {
      %1 = arith.muli %k, %k : i32
      affine.store %1, %y[%i] : memref<4xi32>
      scf.yield %1 : i32
    } else {
      affine.store %k, %y[%i] : memref<4xi32>
      scf.yield %k : i32
    }
    affine.store %v1, %z[%i] : memref<4xi32>
  }
  return
}
