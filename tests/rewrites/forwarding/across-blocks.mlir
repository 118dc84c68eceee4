func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %x: i32, %flag: i1) -> i32 {
  affine.store %x, %a[0] : memref<8xi32>
  cf.cond_br %flag, ^then, ^done(%x : i32)
^then:
  %v = affine.load %a[0] : memref<8xi32>
  %w = arith.addi %v, %v : i32
  cf.br ^done(%w : i32)
^done(%r: i32):
  return %r : i32
}
// ===== fix: forward
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %x: i32, %flag: i1) -> i32 {
  affine.store %x, %a[0] : memref<8xi32>
  cf.cond_br %flag, ^then, ^done(%x : i32)
^then:
  %w = arith.addi %x, %x : i32
  cf.br ^done(%w : i32)
^done(%r: i32):
  return %r : i32
}
