func.func @f(%B: memref<8xf32>) {
  %buf = memref.alloc() : memref<64xi8>
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %all = memref.view %buf[%c0][] : memref<64xi8> to memref<16xf32>
  affine.store %one, %all[0] : memref<16xf32>
  affine.for %i = 0 to 8 {
    %o = affine.apply affine_map<(d) -> (d * 4)>(%i)
    %v = memref.view %buf[%o][] : memref<64xi8> to memref<2xf32>
    %x = affine.load %v[0] : memref<2xf32>
    %y = arith.addf %x, %x : f32
    affine.store %y, %v[1] : memref<2xf32>
    affine.store %x, %B[%i] : memref<8xf32>
  }
  return
}
