func.func @kernel(%a: memref<8xf32>, %b: memref<8xf32>, %n: index) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xf32>
    %sum = affine.load %b[0] : memref<8xf32>
    %next = arith.addf %sum, %x : f32
    affine.store %next, %b[0] : memref<8xf32>
  }
  return
}
// ===== line 2: Convert
// disabled: it is a reduction, whose order would change; the iterations only accumulate into %b[0] (line 6): iteration %i = 1 reads %b[0], written at %i = 0
