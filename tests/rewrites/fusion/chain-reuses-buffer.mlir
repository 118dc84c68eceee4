// %row holds first each row's maximum, and then its sum. The two must not shrink to one cell.
func.func @f(%A: memref<1024x512xf32>, %E: memref<1024x512xf32>, %x: f32) {
  %row = memref.alloc() : memref<1024xf32>
  affine.for %i = 0 to 1024 {
    affine.store %x, %row[%i] : memref<1024xf32>
  }
  affine.for %i = 0 to 1024 {
    affine.for %j = 0 to 512 {
      %a = affine.load %A[%i, %j] : memref<1024x512xf32>
      %most = affine.load %row[%i] : memref<1024xf32>
      %more = arith.maximumf %a, %most : f32
      affine.store %more, %row[%i] : memref<1024xf32>
    }
  }
  affine.for %i = 0 to 1024 {
    affine.for %j = 0 to 512 {
      %a = affine.load %A[%i, %j] : memref<1024x512xf32>
      %most = affine.load %row[%i] : memref<1024xf32>
      %less = arith.subf %a, %most : f32
      %e = math.exp %less : f32
      affine.store %e, %E[%i, %j] : memref<1024x512xf32>
    }
  }
  affine.for %i = 0 to 1024 {
    affine.store %x, %row[%i] : memref<1024xf32>
  }
  affine.for %i = 0 to 1024 {
    affine.for %j = 0 to 512 {
      %term = affine.load %E[%i, %j] : memref<1024x512xf32>
      %sum = affine.load %row[%i] : memref<1024xf32>
      %next = arith.addf %term, %sum : f32
      affine.store %next, %row[%i] : memref<1024xf32>
    }
  }
  affine.for %i = 0 to 1024 {
    affine.for %j = 0 to 512 {
      %term = affine.load %E[%i, %j] : memref<1024x512xf32>
      %sum = affine.load %row[%i] : memref<1024xf32>
      %share = arith.divf %term, %sum : f32
      affine.store %share, %E[%i, %j] : memref<1024x512xf32>
    }
  }
  memref.dealloc %row : memref<1024xf32>
  return
}
// ===== fix: fuse, forward
// %row holds first each row's maximum, and then its sum. The two must not shrink to one cell.
func.func @f(%A: memref<1024x512xf32>, %E: memref<1024x512xf32>, %x: f32) {
  %row = memref.alloc() : memref<1xf32>
  %row_private = memref.alloc() : memref<1xf32>
  affine.for %i = 0 to 1024 {
    affine.store %x, %row_private[0] : memref<1xf32>
    affine.for %j = 0 to 512 {
      %a = affine.load %A[%i, %j] : memref<1024x512xf32>
      %most = affine.load %row_private[0] : memref<1xf32>
      %more = arith.maximumf %a, %most : f32
      affine.store %more, %row_private[0] : memref<1xf32>
    }
    affine.store %x, %row[0] : memref<1xf32>
    affine.for %j = 0 to 512 {
      %a = affine.load %A[%i, %j] : memref<1024x512xf32>
      %most = affine.load %row_private[0] : memref<1xf32>
      %less = arith.subf %a, %most : f32
      %e = math.exp %less : f32
      affine.store %e, %E[%i, %j] : memref<1024x512xf32>
      %sum = affine.load %row[0] : memref<1xf32>
      %next = arith.addf %e, %sum : f32
      affine.store %next, %row[0] : memref<1xf32>
    }
    affine.for %j = 0 to 512 {
      %term = affine.load %E[%i, %j] : memref<1024x512xf32>
      %sum = affine.load %row[0] : memref<1xf32>
      %share = arith.divf %term, %sum : f32
      affine.store %share, %E[%i, %j] : memref<1024x512xf32>
    }
  }
  memref.dealloc %row_private : memref<1xf32>
  memref.dealloc %row : memref<1xf32>
  return
}
