// The second loop's %v is the one in ^first, so the first loop's needs another name.
func.func @kernel(%A: memref<8xi32>, %B: memref<8xi32>) {
 scf.execute_region {
  cf.br ^first
^second:
  affine.for %j = 0 to 8 {
    %v = affine.load %A[%j] : memref<8xi32>
    affine.store %v, %B[%j] : memref<8xi32>
  }
  affine.for %j = 0 to 8 {
    %a = affine.load %B[%j] : memref<8xi32>
    %b = arith.addi %a, %v : i32
    affine.store %b, %A[%j] : memref<8xi32>
  }
  scf.yield
^first:
  %v = affine.load %B[2] : memref<8xi32>
  cf.br ^second
 }
  return
}
// ===== fix: fuse
// The second loop's %v is the one in ^first, so the first loop's needs another name.
func.func @kernel(%A: memref<8xi32>, %B: memref<8xi32>) {
 scf.execute_region {
  cf.br ^first
^second:
  affine.for %j = 0 to 8 {
    %v_1 = affine.load %A[%j] : memref<8xi32>
    affine.store %v_1, %B[%j] : memref<8xi32>
    %a = affine.load %B[%j] : memref<8xi32>
    %b = arith.addi %a, %v : i32
    affine.store %b, %A[%j] : memref<8xi32>
  }
  scf.yield
^first:
  %v = affine.load %B[2] : memref<8xi32>
  cf.br ^second
 }
  return
}
