func.func @kernel(%a: memref<64xf32>, %o: memref<64xf32>) {
  %in = memref.alloc() : memref<64xf32>
  memref.copy %a, %in : memref<64xf32> to memref<64xf32>
  %t = memref.alloc() : memref<64xf32>
  affine.for %i = 0 to 64 {
    %v = affine.load %in[%i] : memref<64xf32>
    %e = math.exp %v : f32
    affine.store %e, %t[%i] : memref<64xf32>
  }
  memref.copy %t, %o : memref<64xf32> to memref<64xf32>
  return
}
// ===== fix: forward
func.func @kernel(%a: memref<64xf32>, %o: memref<64xf32>) {
  affine.for %i = 0 to 64 {
    %v = affine.load %a[%i] : memref<64xf32>
    %e = math.exp %v : f32
    affine.store %e, %o[%i] : memref<64xf32>
  }
  return
}
// ===== line 3: Read
// quickfix, preferred: Read %a directly and remove %in
func.func @kernel(%a: memref<64xf32>, %o: memref<64xf32>) {
  %t = memref.alloc() : memref<64xf32>
  affine.for %i = 0 to 64 {
    %v = affine.load %a[%i] : memref<64xf32>
    %e = math.exp %v : f32
    affine.store %e, %t[%i] : memref<64xf32>
  }
  memref.copy %t, %o : memref<64xf32> to memref<64xf32>
  return
}
// ===== line 10: Write
// quickfix, preferred: Write %o directly and remove %t
func.func @kernel(%a: memref<64xf32>, %o: memref<64xf32>) {
  %in = memref.alloc() : memref<64xf32>
  memref.copy %a, %in : memref<64xf32> to memref<64xf32>
  affine.for %i = 0 to 64 {
    %v = affine.load %in[%i] : memref<64xf32>
    %e = math.exp %v : f32
    affine.store %e, %o[%i] : memref<64xf32>
  }
  return
}
