// From linalg down to branches, with dynamic sizes.
func.func @dot(%a: memref<?xf32>, %b: memref<?xf32>, %sum: memref<f32>) {
  linalg.dot ins(%a, %b : memref<?xf32>, memref<?xf32>) outs(%sum : memref<f32>)
  return
}
// -----
func.func @dot(%a: memref<?xf32>, %b: memref<?xf32>, %sum: memref<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %start = memref.load %sum[] : memref<f32>
  cf.br ^test(%c0, %start : index, f32)
^test(%i: index, %old: f32):
  %goes_on = arith.cmpi slt, %i, %n : index
  cf.cond_br %goes_on, ^body, ^end
^body:
  %x = memref.load %a[%i] : memref<?xf32>
  %y = memref.load %b[%i] : memref<?xf32>
  %product = arith.mulf %x, %y : f32
  %new = arith.addf %old, %product : f32
  %next = arith.addi %i, %c1 : index
  cf.br ^test(%next, %new : index, f32)
^end:
  memref.store %old, %sum[] : memref<f32>
  return
}
// ^ equivalent
// -----
// replace: ^test(%c0, => ^test(%c1,
// ^ different
// -----
// replace: slt => sle
// ^ different
