func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %first = affine.load %a[%i] : memref<8xi32>
    %second = affine.load %a[%i] : memref<8xi32> // the same cell
    %same = affine.apply affine_map<(d0) -> (d0)>(%i)
    %third = affine.load %a[%same] : memref<8xi32>
    %unused = arith.addi %first, %first : i32
    %p = arith.muli %second, %third : i32
    affine.store %p, %b[%i] : memref<8xi32>
  }
  return
}
// ===== line 6: Reuse
// quickfix, preferred: Reuse the loaded value %first and remove this load
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %first = affine.load %a[%i] : memref<8xi32>
    %second = affine.load %a[%i] : memref<8xi32> // the same cell
    %unused = arith.addi %first, %first : i32
    %p = arith.muli %second, %first : i32
    affine.store %p, %b[%i] : memref<8xi32>
  }
  return
}
// ===== line 6: in this function
// refactor.rewrite: Remove all redundant loads and dead stores in this function (assumes %a and %b do not alias)
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %first = affine.load %a[%i] : memref<8xi32>
    // the same cell
    %unused = arith.addi %first, %first : i32
    %p = arith.muli %first, %first : i32
    affine.store %p, %b[%i] : memref<8xi32>
  }
  return
}
