// set: machine.cache-l1 = 4
// set: machine.cache-l2 = 8
// set: machine.cache-l3 = 16
func.func @kernel(%a: memref<128x128xf32>, %b: memref<128x128xf32>) {
  %t = memref.alloc() : memref<128x128xf32>
  affine.for %i = 0 to 128 {
    affine.for %j = 0 to 128 {
      %x = affine.load %a[%j, %i] : memref<128x128xf32>
      affine.store %x, %t[%i, %j] : memref<128x128xf32>
    }
  }
  affine.for %i = 0 to 128 {
    affine.for %j = 0 to 128 {
      %y = affine.load %t[%i, %j] : memref<128x128xf32>
      %z = arith.negf %y : f32
      affine.store %z, %b[%i, %j] : memref<128x128xf32>
    }
  }
  memref.dealloc %t : memref<128x128xf32>
  return
}
// ===== optimize: all
// @kernel/%i:2 fuse=%i: at depth 2, making %i and %j serial: %t shrinks from 64 KB to 4 B (assumes %a and %b do not alias)
// @kernel forward: removes redundant loads, dead stores and unused buffers
// @kernel/%i tile=16,16: tiles %i and %j, for the next step
// @kernel/%i_tile/%j_tile/%i unroll-jam=8: runs 8 iterations of %i side by side: fewer cache lines move (assumes %a and %b do not alias)
// set: machine.cache-l1 = 4
// set: machine.cache-l2 = 8
// set: machine.cache-l3 = 16
func.func @kernel(%a: memref<128x128xf32>, %b: memref<128x128xf32>) {
  affine.for %i_tile = 0 to 128 step 16 {
    affine.for %j_tile = 0 to 128 step 16 {
      affine.for %i = affine_map<(d0) -> (d0)>(%i_tile) to affine_map<(d0) -> (d0 + 16)>(%i_tile) step 8 {
        affine.for %j = affine_map<(d0) -> (d0)>(%j_tile) to affine_map<(d0) -> (d0 + 16)>(%j_tile) {
          %x = affine.load %a[%j, %i] : memref<128x128xf32>
          %z = arith.negf %x : f32
          affine.store %z, %b[%i, %j] : memref<128x128xf32>
          %x_1 = affine.load %a[%j, %i + 1] : memref<128x128xf32>
          %z_1 = arith.negf %x_1 : f32
          affine.store %z_1, %b[%i + 1, %j] : memref<128x128xf32>
          %x_2 = affine.load %a[%j, %i + 2] : memref<128x128xf32>
          %z_2 = arith.negf %x_2 : f32
          affine.store %z_2, %b[%i + 2, %j] : memref<128x128xf32>
          %x_3 = affine.load %a[%j, %i + 3] : memref<128x128xf32>
          %z_3 = arith.negf %x_3 : f32
          affine.store %z_3, %b[%i + 3, %j] : memref<128x128xf32>
          %x_4 = affine.load %a[%j, %i + 4] : memref<128x128xf32>
          %z_4 = arith.negf %x_4 : f32
          affine.store %z_4, %b[%i + 4, %j] : memref<128x128xf32>
          %x_5 = affine.load %a[%j, %i + 5] : memref<128x128xf32>
          %z_5 = arith.negf %x_5 : f32
          affine.store %z_5, %b[%i + 5, %j] : memref<128x128xf32>
          %x_6 = affine.load %a[%j, %i + 6] : memref<128x128xf32>
          %z_6 = arith.negf %x_6 : f32
          affine.store %z_6, %b[%i + 6, %j] : memref<128x128xf32>
          %x_7 = affine.load %a[%j, %i + 7] : memref<128x128xf32>
          %z_7 = arith.negf %x_7 : f32
          affine.store %z_7, %b[%i + 7, %j] : memref<128x128xf32>
        }
      }
    }
  }
  return
}
