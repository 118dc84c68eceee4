// The two views of the pool are disjoint.
func.func @kernel(%src: memref<16xf32>, %out: memref<16xf32>) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %pool = memref.alloc() : memref<128xi8>
  %t0 = memref.view %pool[%c0][] : memref<128xi8> to memref<16xf32>
  %t1 = memref.view %pool[%c64][] : memref<128xi8> to memref<16xf32>
  affine.for %i = 0 to 16 {
    %a = affine.load %src[%i] : memref<16xf32>
    %b = arith.mulf %a, %a : f32
    affine.store %b, %t0[%i] : memref<16xf32>
  }
  affine.for %i = 0 to 16 {
    %a = affine.load %t0[%i] : memref<16xf32>
    %b = arith.negf %a : f32
    affine.store %b, %t1[%i] : memref<16xf32>
  }
  affine.for %i = 0 to 16 {
    %a = affine.load %t1[%i] : memref<16xf32>
    %b = arith.addf %a, %a : f32
    affine.store %b, %out[%i] : memref<16xf32>
  }
  memref.dealloc %pool : memref<128xi8>
  return
}
// ===== fix: fuse, forward
// The two views of the pool are disjoint.
func.func @kernel(%src: memref<16xf32>, %out: memref<16xf32>) {
  affine.for %i = 0 to 16 {
    %a_1 = affine.load %src[%i] : memref<16xf32>
    %b_1 = arith.mulf %a_1, %a_1 : f32
    %b_2 = arith.negf %b_1 : f32
    %b = arith.addf %b_2, %b_2 : f32
    affine.store %b, %out[%i] : memref<16xf32>
  }
  return
}
