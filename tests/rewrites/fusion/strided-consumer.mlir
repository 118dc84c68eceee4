func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%i] : memref<8xi32>
  }
  affine.for %j = 0 to 8 step 2 {
    %x = affine.load %a[%j] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%j] : memref<8xi32>
  }
  return
}
// ===== fix: fuse
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %j = 0 to 8 step 2 {
    affine.for %i = affine_map<(d0) -> (d0)>(%j) to affine_map<(d0) -> (d0 + 2)>(%j) {
      %x = affine.load %a[%i] : memref<8xi32>
      %y = arith.muli %x, %x : i32
      affine.store %y, %a[%i] : memref<8xi32>
    }
    %x = affine.load %a[%j] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%j] : memref<8xi32>
  }
  return
}
