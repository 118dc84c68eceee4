func.func @kernel(%a: memref<12xi32>, %b: memref<3x4xi32>) {
  %t = memref.alloca() : memref<3x4xi32>
  affine.for %n = 0 to 12 {
    %x = affine.load %a[%n] : memref<12xi32>
    %position = arith.index_cast %n : index to i32
    %y = arith.addi %x, %position : i32
    affine.store %y, %t[%n floordiv 4, %n mod 4] : memref<3x4xi32>
  }
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 4 {
      %z = affine.load %t[%i, %j] : memref<3x4xi32>
      affine.store %z, %b[%i, %j] : memref<3x4xi32>
    }
  }
  return
}
// ===== fix: fuse
func.func @kernel(%a: memref<12xi32>, %b: memref<3x4xi32>) {
  %t = memref.alloca() : memref<1x1xi32>
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 4 {
      %n = affine.apply affine_map<(d0, d1) -> (d0 * 4 + d1)>(%i, %j)
      %x = affine.load %a[%i * 4 + %j] : memref<12xi32>
      %position = arith.index_cast %n : index to i32
      %y = arith.addi %x, %position : i32
      affine.store %y, %t[0, 0] : memref<1x1xi32>
      %z = affine.load %t[0, 0] : memref<1x1xi32>
      affine.store %z, %b[%i, %j] : memref<3x4xi32>
    }
  }
  return
}
