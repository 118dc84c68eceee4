func.func @smooth(%a: memref<64xf32>, %b: memref<64xf32>) {
  affine.for %step = 0 to 10 {
    affine.for %i = 1 to 63 {
      %left = affine.load %a[%i - 1] : memref<64xf32>
      %here = affine.load %a[%i] : memref<64xf32>
      %right = affine.load %a[%i + 1] : memref<64xf32>
      %mixed = math.fma %left, %here, %right : f32
      affine.store %mixed, %b[%i] : memref<64xf32>
    }
    affine.for %i = 1 to 63 {
      %left = affine.load %b[%i - 1] : memref<64xf32>
      %here = affine.load %b[%i] : memref<64xf32>
      %right = affine.load %b[%i + 1] : memref<64xf32>
      %mixed = math.fma %left, %here, %right : f32
      affine.store %mixed, %a[%i] : memref<64xf32>
    }
  }
  return
}

func.func @spread(%a: memref<64x64xf32>) {
  affine.for %row = 0 to 64 {
    affine.for %column = 0 to 64 {
      %x = affine.load %a[%row, 0] : memref<64x64xf32>
      %y = affine.load %a[0, %column] : memref<64x64xf32>
      %z = arith.addf %x, %y : f32
      affine.store %z, %a[%row, %column] : memref<64x64xf32>
    }
  }
  return
}

func.func @distant(%a: memref<?x?xf32>, %x: f32) {
  affine.for %far = -2000000 to 0 {
    affine.for %wide = 1000000 to 9000000 step 100000 {
      affine.store %x, %a[%far + 2000000, %wide] : memref<?x?xf32>
    }
  }
  return
}
