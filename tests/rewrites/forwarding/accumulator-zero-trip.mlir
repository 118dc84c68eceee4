func.func @kernel(%a: memref<8xf32>, %b: memref<8xf32>, %n: index) {
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<8xf32>
    %sum = affine.load %b[0] : memref<8xf32>
    %next = arith.addf %sum, %x : f32
    affine.store %next, %b[0] : memref<8xf32>
  }
  return
}
// ===== line 2: iter_args
// refactor.rewrite: Carry %b[0] through the %i loop in iter_args, under a check that it runs (assumes %b and %a do not alias)
func.func @kernel(%a: memref<8xf32>, %b: memref<8xf32>, %n: index) {
  affine.if affine_set<()[s0] : (s0 - 1 >= 0)>()[%n] {
    %sum_init = affine.load %b[0] : memref<8xf32>
    %sum_final = affine.for %i = 0 to %n iter_args(%sum = %sum_init) -> (f32) {
      %x = affine.load %a[%i] : memref<8xf32>
      %next = arith.addf %sum, %x : f32
      affine.yield %next : f32
    }
    affine.store %sum_final, %b[0] : memref<8xf32>
  }
  return
}
